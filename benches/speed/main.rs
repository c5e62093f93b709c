//! Time and peak memory on made-up stacks, beside jq, jaq and Pulumi. Run with `make bench`.
//! Arguments, if any, pick the stacks by name, or `awkward`.

mod awkward;
#[path = "../../tests/common/mod.rs"]
mod common;

use std::process::Stdio;
use std::time::Instant;

use common::stacks::{self, PREFIX};
use common::{BINARY, Place};

const BARE_EDIT: &str = r#"(.deployment.resources[] | select(.type | startswith("google-native:compute/")) | .inputs) |= del(.fingerprint)"#;
/// Each stack's name, resources, and variables in each resource.
const STACKS: [(&str, usize, usize); 5] = [
    ("16", 16, 3),
    ("2,000", 2_000, 3),
    ("20,000", 20_000, 3),
    ("200,000", 200_000, 3),
    ("few-large", 12, 25_000),
];

/// Each command's label and line. Every run starts with a fresh `s.json` and no backup.
fn commands() -> Vec<(&'static str, String)> {
    let ours = |line: &str| format!("'{BINARY}' {line}");
    let urn = format!("{PREFIX}shop:index:Service$google-native:compute/v1:Subnetwork::res-1");
    vec![
        (
            "apply -r strip-fingerprint-inputs",
            ours("apply s.json -r strip-fingerprint-inputs"),
        ),
        (
            "the disk's floor: two synced copies",
            "sh -c 'for copy in a b; do dd if=s.json of=out.$copy bs=1M conv=fsync status=none; \
             done'"
                .to_owned(),
        ),
        ("jaq, bare edit", format!("jaq '{BARE_EDIT}' s.json")),
        ("jq, bare edit", format!("jq '{BARE_EDIT}' s.json")),
        ("check", ours("check s.json")),
        (
            "one-key edit",
            ours("apply s.json -t res-1 -e 'remove: $.inputs.region'"),
        ),
        (
            "retype all components",
            ours("apply s.json --type shop:index:Service -e 'retype: shop:index:App'"),
        ),
        ("rename", ours("apply s.json -t res-1 -e 'rename: other'")),
        (
            "pulumi state rename",
            format!("pulumi state rename --yes --stack dev '{urn}' other"),
        ),
        ("fix-integrity", ours("apply s.json -r fix-integrity")),
        (
            "move one component",
            ours("move s.json empty.json -t svc-0 --dest-stack other"),
        ),
        ("list", ours("list s.json")),
        ("show", ours("show s.json res-1")),
        ("diff", ours("diff s.json original.json")),
        ("undo", ours("undo s.json")),
    ]
}

fn shell(place: &Place, script: &str) {
    let status = place
        .program("/bin/sh", "-c")
        .arg(script)
        .stdout(Stdio::null())
        .status()
        .unwrap();
    assert!(status.success(), "{script}");
}

/// Seconds, and megabytes of peak memory.
fn measure(place: &Place, label: &str, line: &str) -> (f64, f64) {
    shell(
        place,
        r#"rm -rf .stackmend out out.a out.b; cp original.json s.json; echo '{"version":3,"deployment":null}' >empty.json"#,
    );
    match label {
        "undo" => shell(
            place,
            &format!("'{BINARY}' apply s.json -r strip-fingerprint-inputs"),
        ),
        "pulumi state rename" => shell(place, "pulumi stack import --stack dev --file s.json"),
        _ => {}
    }
    shell(place, "sync");
    let mut command = place.program("time", &format!("-f %M -o memory {line}"));
    command.stdout(std::fs::File::create(place.path("out")).unwrap());
    let start = Instant::now();
    assert!(command.status().unwrap().success(), "{line}");
    (
        start.elapsed().as_secs_f64(),
        place.read("memory").trim().parse::<f64>().unwrap() * 1024.0 / 1e6,
    )
}

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    if wanted.is_empty() || wanted.iter().any(|word| word == "awkward") {
        awkward::run();
    }
    for (name, count, variables) in STACKS
        .into_iter()
        .filter(|(name, ..)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        let place = Place::empty();
        let home = place.path("home");
        let backend = format!("file://{}", place.path("").display());
        let place = place
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", home)
            .env("USER", "bench")
            .env("PULUMI_BACKEND_URL", backend);
        let place = place.env("PULUMI_SKIP_UPDATE_CHECK", "true").unlocked();
        let text = stacks::services(count, variables);
        let start = text.find("\"secrets_providers\"").unwrap();
        let end = text.find("\"resources\"").unwrap();
        place.write("original.json", [&text[..start], &text[end..]].concat());
        println!(
            "\n{name}: {count} resources, {:.1} MB",
            text.len() as f64 / 1e6
        );
        drop(text);
        place.write("Pulumi.yaml", "name: shop\nruntime: yaml\n");
        shell(&place, "pulumi stack init dev");
        let all = commands();
        let is_largest = count > 100_000;
        let mut results = vec![Vec::new(); all.len()];
        // Round by round, so that a slow spell of the machine hits all alike.
        for round in 0..if is_largest { 3 } else { 7 } {
            for ((label, line), results) in all.iter().zip(&mut results) {
                if !label.starts_with("pulumi") || (round % 3 == 0 && !is_largest) {
                    results.push(measure(&place, label, line));
                }
            }
        }
        for ((label, _), mut results) in all
            .into_iter()
            .zip(results)
            .filter(|(_, results)| !results.is_empty())
        {
            results.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (seconds, memory) = results[results.len() / 2];
            println!("  {label:36}{seconds:9.3} s{memory:8.0} MB");
        }
    }
}
