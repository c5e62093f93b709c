"""A small stack that uses real type tokens. A JSON object in $SHOP, or in the configuration, switches on variations."""

import json
import os

import pulumi
from pulumi import ComponentResource, CustomResource, Output, ProviderResource, ResourceOptions

SHOP = json.loads(pulumi.Config().get("variations") or os.getenv("SHOP", "{}"))
VERSIONS = {"gcp": SHOP.get("gcp", "6.67.1"), "google-native": "0.32.0", "kubernetes": "3.21.4", "tls": "5.0.6"}


def resource(token, name, inputs, outputs=(), **options):
    version = VERSIONS[token.split(":")[0]]
    properties = {**dict.fromkeys(outputs), **inputs}
    return CustomResource(token, name, properties, ResourceOptions(version=version, **options))


def provider(package, name, inputs):
    return ProviderResource(package, name, inputs, ResourceOptions(version=VERSIONS[package]))


def certificate():
    key = resource(
        "tls:index/privateKey:PrivateKey", "issuer-key", {"algorithm": "RSA"}, ["privateKeyPem"], protect=True
    )
    resource(
        "gcp:certificatemanager/certificate:Certificate",
        "web-cert",
        {"selfManaged": {"pemCertificate": "not-a-real-certificate\n", "pemPrivateKey": key.privateKeyPem}},
    )


def shop():
    west = provider("google-native", "gn-west", {"project": "shop-1234", "region": "us-west1"})
    cluster = provider("kubernetes", "cluster", {"kubeconfig": Output.secret("apiVersion: v1\nkind: Config\n")})

    net = ComponentResource(SHOP.get("netType", "shop:net:Network"), "core")
    vpc = resource(
        "google-native:compute/v1:Network",
        SHOP.get("vpc", "core-vpc"),
        {"autoCreateSubnetworks": False, "mtu": 1460},
        ["selfLink"],
        parent=net,
        provider=west,
    )
    subnet = resource(
        "google-native:compute/v1:Subnetwork",
        "gke-subnet",
        {"network": vpc.selfLink, "region": "us-west1", "ipCidrRange": "10.102.128.0/22"},
        parent=vpc,
        provider=west,
        ignore_changes=SHOP.get("ignore"),
    )
    net.register_outputs({"vpc": vpc, "subnetId": subnet.id})  # `vpc` is stored as a resource reference.

    places = ["australia-southeast1", "australia-southeast2"]
    bucket = resource(
        "gcp:storage/bucket:Bucket",
        "assets",
        {
            "name": "shop-assets",
            "location": "AU",
            "labels": {"team": "r&d <café>"},
            "customPlacementConfig": {"dataLocations": [p.upper() if SHOP.get("upper") else p for p in places]},
        },
        parent=net if SHOP.get("reparent") else None,
    )
    resource(
        "gcp:storage/bucketObject:BucketObject",
        "index",
        {"bucket": bucket.id, "source": pulumi.StringAsset("<h1>shop</h1>")},
        deleted_with=bucket,
    )
    resource(
        "gcp:projects/iAMMember:IAMMember",
        "ci-editor",
        {"role": "roles/editor", "member": "serviceAccount:ci@shop.invalid"},
        retain_on_delete=True,
    )
    if not SHOP.get("noCertificate"):
        certificate()

    mesh = ComponentResource("shop:k8s:Mesh", "mesh", None, ResourceOptions(providers=[cluster]))
    crds = resource(
        "kubernetes:helm.sh/v3:Release",
        "linkerd-crds",
        {"chart": "linkerd-crds", "version": "1.4.0"},
        parent=mesh,
        depends_on=[subnet],
    )
    resource(
        "kubernetes:helm.sh/v3:Release",
        "linkerd-control-plane",
        {
            "chart": "linkerd-control-plane",
            "version": "1.9.3",
            "values": Output.secret({"db": {"password": "hunter2"}}),
        },
        parent=mesh,
        depends_on=[crds],
    )
    mesh.register_outputs({})

    if SHOP.get("database"):
        resource("gcp:sql/databaseInstance:DatabaseInstance", "orders-db", {"rootPassword": Output.secret("s3cret")})

    pulumi.export("bucket", bucket.id)
    pulumi.export("dbPassword", Output.secret("hunter2"))


if SHOP.get("onlyCertificate"):
    certificate()
else:
    shop()
