packages: [aws, aws-native]

points-at:
  - {setting: assumeRole, telling: 'arn:[\w-]+:iam::(\d+):', unset-is-another: true}
  - {setting: assumeRoles, telling: 'arn:[\w-]+:iam::(\d+):', unset-is-another: true}
  - {setting: assumeRoleWithWebIdentity, telling: 'arn:[\w-]+:iam::(\d+):'}
  - {setting: allowedAccountIds, telling: '(\d{12})'}
credentials: [profile, accessKey, secretKey, token, endpoints, sharedCredentialsFiles, sharedConfigFiles]

families:
  - [aws:lb:LoadBalancer, aws:alb:LoadBalancer]
  - [aws:lb:Listener, aws:alb:Listener]
  - [aws:lb:ListenerRule, aws:alb:ListenerRule]
  - [aws:lb:TargetGroup, aws:alb:TargetGroup]
  - [aws:lb:TargetGroupAttachment, aws:alb:TargetGroupAttachment]

types:
  - {type: ["*:s3:Bucket*", "*:index:S3Bucket*"], ids-unique-in: world}
  - {type: ["*:iam:*", "*:index:Iam*", "*:route53:*", "*:index:Route53*", "*:cloudfront:*"], ids-unique-in: account}
  # A role's, user's, group's or policy's path is a folder that many share.
  - {type: ["*:iam:*", "*:index:Iam*"], places: [path]}
  - {type: ["*:ec2:Eip", "*:index:Eip"], settings: [domain]}
  - {type: ["*:route53:Record", "*:index:Route53Record"], places: [setIdentifier]}
  - {type: ["*NetworkAclRule"], names: [ruleNumber], places: [egress], settings: [cidrBlock, ipv6CidrBlock]}
  - {type: ["*:ssm:Parameter", "*:index:SsmParameter"], settings: [type]}
