"""One call to the lab's mock of AWS or to its Kubernetes API server, for probes.sh."""

import json
import ssl
import sys
import urllib.request

import botocore.session
import jmespath


def aws(service: str, method: str, arguments: str) -> object:
    client = botocore.session.get_session().create_client(
        service, "eu-west-1", endpoint_url="http://127.0.0.1:5000", aws_access_key_id="lab", aws_secret_access_key="lab"
    )
    answer = getattr(client, method)(**json.loads(arguments or "{}"))
    answer.pop("ResponseMetadata", None)
    if "Body" in answer:
        answer["Body"] = answer["Body"].read().decode()
    return answer


def kube(method: str, path: str, body: str = "") -> object:
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
    headers = {"Authorization": "Bearer lab-token", "Content-Type": kind}
    request = urllib.request.Request(f"https://127.0.0.1:6443{path}", body.encode() or None, headers, method=method)
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=ssl._create_unverified_context())
    )
    return json.load(opener.open(request))


cloud, *words = sys.argv[1:]
answer = {"aws": aws, "kube": kube}[cloud](*words[:3])
print(json.dumps(jmespath.search(words[3], answer) if words[3:] and words[3] else answer, default=str, sort_keys=True))
