packages: [cloudflare]

credentials: [apiToken, apiKey, email]

places: [zoneId, accountId]

families:
  - [cloudflare:index:DnsRecord, cloudflare:index:Record]
  - [cloudflare:index:WorkersScript, cloudflare:index:WorkerScript]
  - [cloudflare:index:WorkersRoute, cloudflare:index:WorkerRoute]
  - [cloudflare:index:ZeroTrustTunnelCloudflared, cloudflare:index:Tunnel]
  - [cloudflare:index:ZeroTrustAccessApplication, cloudflare:index:AccessApplication]
  - [cloudflare:index:ZeroTrustAccessPolicy, cloudflare:index:AccessPolicy]
