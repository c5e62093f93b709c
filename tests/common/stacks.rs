//! Made-up stacks of any size, for the project `shop` and the stack `dev`.

use serde::Serialize;
use serde_json::{Value, json};

pub const PREFIX: &str = "urn:pulumi:dev::shop::";
pub const ROOT_URN: &str = "urn:pulumi:dev::shop::pulumi:pulumi:Stack::shop-dev";
const COMPONENT: &str = "shop:index:Service";

/// A small, seeded source of numbers (SplitMix64).
pub struct Dice(pub u64);

/// The seed of the properties. `STACKMEND_SEED` sets another.
pub fn seed() -> u64 {
    std::env::var("STACKMEND_SEED").map_or(7, |seed| seed.parse().unwrap())
}

impl Dice {
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.roll() % bound as u64) as usize
    }
}

pub fn secret(value: &Value) -> Value {
    json!({"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": value.to_string()})
}

/// An export of a root and `resources`, indented as Pulumi does.
pub fn export(resources: impl IntoIterator<Item = Value>) -> String {
    let indented = |value: &Value| {
        let mut bytes = Vec::new();
        value
            .serialize(&mut serde_json::Serializer::with_formatter(
                &mut bytes,
                serde_json::ser::PrettyFormatter::with_indent(b"    "),
            ))
            .unwrap();
        String::from_utf8(bytes).unwrap()
    };
    let secrets = json!({"type": "passphrase", "state": {"salt": "v1:AAAAAAAAAAA=:v1:AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="}});
    let manifest = json!({"time": "2026-01-01T00:00:00Z", "magic": "", "version": ""});
    let frame = indented(
        &json!({"version": 3, "deployment": {"manifest": manifest, "secrets_providers": secrets, "resources": ["@"]}}),
    );
    let (head, tail) = frame.split_once("\"@\"").unwrap();
    let mut text = head.to_owned();
    let root = json!({"urn": ROOT_URN, "custom": false, "type": "pulumi:pulumi:Stack"});
    for (at, resource) in std::iter::once(root).chain(resources).enumerate() {
        text += if at == 0 { "" } else { ",\n            " };
        text += &indented(&resource).replace('\n', "\n            ");
    }
    text + tail + "\n"
}

/// `count` resources of about 4.6 kB: Kubernetes Deployments, one component in 25, and one
/// Subnetwork with a stray fingerprint in 50. `variables` sets the size of each Deployment.
pub fn services(count: usize, variables: usize) -> String {
    let provider = |package: &str, version: &str| {
        let kind = format!("pulumi:providers:{package}");
        let settings = json!({"version": version});
        let urn = format!("{PREFIX}{kind}::default_{}", version.replace('.', "_"));
        json!({"urn": urn, "custom": true, "id": "5e78807435bf419fbab53ad5e8507e6c", "type": kind, "inputs": settings, "outputs": settings})
    };
    let providers = [
        provider("google-native", "0.14.0"),
        provider("kubernetes", "4.18.1"),
    ];
    let references = providers.clone().map(|provider| {
        format!(
            "{}::{}",
            provider["urn"].as_str().unwrap(),
            provider["id"].as_str().unwrap()
        )
    });
    let mut dice = Dice(1);
    let mut parent = String::new();
    let mut previous = None;
    let resource = move |at: usize| {
        if at.is_multiple_of(25) {
            (parent, previous) = (format!("{PREFIX}{COMPONENT}::svc-{at}"), None);
            return json!({"urn": parent, "custom": false, "type": COMPONENT, "parent": ROOT_URN});
        }
        let name = format!("res-{at}");
        let is_subnet = at % 50 == 1;
        let (kind, inputs) = if is_subnet {
            subnetwork(&name, &mut dice)
        } else {
            deployment(&name, variables, &mut dice)
        };
        let mut outputs = inputs.clone();
        outputs["status"] =
            json!({"note": "ready <ok> & \"stable\"", "observedGeneration": dice.below(99)});
        let urn = format!("{PREFIX}{COMPONENT}${kind}::{name}");
        let mut resource = json!({
            "urn": urn, "custom": true, "id": format!("default/{name}"), "type": kind, "inputs": inputs, "outputs": outputs,
            "parent": parent, "provider": references[usize::from(!is_subnet)],
        });
        if let Some(previous) = previous.replace(urn) {
            resource["dependencies"] = json!([previous]);
            resource["propertyDependencies"] = json!({"metadata": [previous]});
        }
        resource
    };
    export(providers.into_iter().chain((0..count - 3).map(resource)))
}

fn subnetwork(name: &str, dice: &mut Dice) -> (&'static str, Value) {
    let inputs = json!({"fingerprint": format!("{:011x}=", dice.roll() >> 20), "ipCidrRange": "10.1.0.0/22", "name": name, "region": "us-west1"});
    ("google-native:compute/v1:Subnetwork", inputs)
}

fn deployment(name: &str, variables: usize, dice: &mut Dice) -> (&'static str, Value) {
    let env: Vec<Value> = (0..variables)
        .map(|at| json!({"name": format!("VAR_{at}"), "value": format!("{:x}", dice.roll())}))
        .collect();
    let container = json!({"env": env, "image": format!("registry.example.com/shop/{name}:1.42"), "name": name, "ports": [{"containerPort": 8080}]});
    let spec = json!({"replicas": 3, "template": {"spec": {"containers": [container]}}});
    (
        "kubernetes:apps/v1:Deployment",
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"labels": {"app": name}, "name": name}, "spec": spec}),
    )
}

pub const PROVIDER_URN: &str = "urn:pulumi:dev::shop::pulumi:providers:a::default";

/// A resource of the package `a`, under the root.
pub fn simple(name: &str, inputs: Value) -> Value {
    json!({
        "urn": format!("{PREFIX}a:b:C::{name}"), "custom": true, "id": name, "type": "a:b:C",
        "inputs": inputs, "parent": ROOT_URN, "provider": format!("{PROVIDER_URN}::p"),
    })
}

/// An export of `resources`, after the root and the provider of the package `a`.
pub fn with_provider(resources: impl IntoIterator<Item = Value>) -> String {
    let provider =
        json!({"urn": PROVIDER_URN, "custom": true, "id": "p", "type": "pulumi:providers:a"});
    export(std::iter::once(provider).chain(resources))
}

/// A preview that deletes `gone` and creates `come`.
pub fn deletes_and_creates(gone: &[Value], come: &[Value]) -> String {
    let create = |it: &Value| {
        let mut new = it.clone();
        new.as_object_mut().unwrap().shift_remove("id");
        json!({"op": "create", "urn": it["urn"], "newState": new})
    };
    let creates = come.iter().map(create);
    let deletes = gone
        .iter()
        .map(|it| json!({"op": "delete", "urn": it["urn"], "oldState": it}));
    json!({"steps": creates.chain(deletes).collect::<Vec<_>>(), "changeSummary": {}}).to_string()
}
