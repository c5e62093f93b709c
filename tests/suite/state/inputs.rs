//! Files as people save them, and files that are something else.

use std::io::Write;

use crate::common::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(order)
        .collect()
}

#[test]
fn every_ordinary_form_gives_the_same_export() {
    let clean = fixture("drifted.json");
    let edit = |bytes: &[u8]| {
        Place::holding(bytes)
            .run("apply s.json -r match-location-case -o -")
            .ok()
            .out
    };
    let expected = edit(clean.as_bytes());
    let deployment = parse(&clean)["deployment"].to_string();
    for bytes in [
        format!("\u{feff}{clean}").into_bytes(),
        utf16(&clean, u16::to_le_bytes),
        utf16(&clean, u16::to_be_bytes),
        gzip(clean.as_bytes()),
    ] {
        assert_eq!(edit(&bytes), expected);
    }
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace("    ", "\t"),
        parse(&clean).to_string(),
        format!(r#"{{"version":3,"checkpoint":{{"Stack":"dev","Latest":{deployment}}}}}"#),
        deployment,
    ] {
        assert_eq!(parse(&edit(text.as_bytes())), parse(&expected));
    }
}

#[test]
fn a_strict_check_fails_an_encoding_that_import_cannot_read() {
    let healthy = fixture("healthy.json");
    for bytes in [
        format!("\u{feff}{healthy}").into_bytes(),
        utf16(&healthy, u16::to_le_bytes),
        utf16(&healthy, u16::to_be_bytes),
    ] {
        let place = Place::holding(bytes);
        assert_eq!(
            place.run("check s.json --json").ok().findings("code")[0],
            "byte-order-mark"
        );
        place
            .run("check s.json --strict")
            .exits(1)
            .says("stackmend apply s.json -o export.json");
        place
            .run("apply s.json -o export.json")
            .ok()
            .hides("byte-order-mark");
        place.run("check export.json --strict").ok();
    }
}

#[test]
fn a_backends_checkpoint_becomes_an_export_but_never_in_place() {
    for name in ["checkpoint.json", "checkpoint-after-import.json"] {
        let place = Place::with(name);
        place
            .run("apply s.json -r uppercase-locations")
            .refuses("a backend's checkpoint");
        place
            .run("apply s.json -o ./s.json")
            .refuses("a backend's checkpoint");
        place.run("apply s.json -o export.json").ok();
        assert_eq!(
            place.json("export.json")["deployment"]["resources"]
                .as_array()
                .unwrap()
                .len(),
            16
        );
        assert_eq!(place.read("s.json"), fixture(name));
    }
}

#[test]
fn the_way_back_from_a_pipe_converts_a_backup_that_import_cannot_read() {
    let place = Place::empty();
    let ran = place
        .feed(
            "apply - -r match-location-case",
            &fixture("checkpoint.json"),
        )
        .ok();
    let (convert, import) = ran.err.lines().last().unwrap().split_once(" | ").unwrap();
    assert_eq!(import, "pulumi stack import --stack dev");
    let restored = place
        .run(convert.trim().strip_prefix("stackmend ").unwrap())
        .ok()
        .json();
    assert_eq!(
        restored["deployment"],
        parse(&fixture("checkpoint.json"))["checkpoint"]["latest"]
    );
}

#[test]
fn a_recipe_may_be_saved_on_windows() {
    let place = Place::with("drifted.json");
    let text = "version: 1\r\nname: x\r\nrules:\r\n  - match: {name: assets}\r\n    steps:\r\n      - \
         remove: $.inputs.labels\r\n";
    place.write("r.yaml", utf16(text, u16::to_le_bytes));
    place.run("apply s.json -r r.yaml --expect 1").ok();
}

#[test]
fn a_file_that_is_something_else_is_named() {
    let state = fixture("drifted.json");
    for (text, what) in [
        (String::new(), ".bak"),
        (state[..500].to_owned(), "truncated"),
        (fixture("preview.json"), "it is a preview"),
        (
            r#"{"version":4,"terraform_version":"1.5.0","resources":[]}"#.to_owned(),
            "Terraform",
        ),
        (
            format!("Enter your passphrase\n{state}"),
            "text before the JSON",
        ),
        (format!("{state}{state}"), "text after the JSON"),
        (
            state.replacen("    \"deployment", "<<<<<<< HEAD\n    \"deployment", 1),
            "line 3: it holds a merge conflict",
        ),
        (
            state.replacen("\"custom\": true,", "\"custom\": true,,", 1),
            "it is not valid JSON",
        ),
        (
            state.replacen("\n            },", "\n            },\u{c}", 1),
            "it is not valid JSON",
        ),
        (
            state.replacen("\"version\": 3", "\"version\": 5", 1),
            "schema version 5",
        ),
    ] {
        Place::holding(text).run("check s.json").refuses(what);
    }
}

#[test]
fn limits_are_refused() {
    let place = Place::with("drifted.json");
    std::fs::File::create(place.path("huge.json"))
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    place.run("check huge.json").refuses("limit of 1 GiB");
    place.write("bomb.gz", gzip(&[b' '; 1 << 20]).repeat(1025));
    place.run("check bomb.gz").refuses("limit of 1 GiB");
    place.write("big.yaml", "#".repeat((1 << 20) + 1));
    place
        .run("apply s.json -r big.yaml")
        .refuses("limit of 1 MiB");
    place
        .run(&format!(
            "apply s.json -t assets -e 'remove: $[?{}]'",
            "length(".repeat(16)
        ))
        .refuses("8 levels");
    let deep = format!(
        "\"deep\": {}{}, \"location\"",
        "[".repeat(5000),
        "]".repeat(5000)
    );
    place.write(
        "deep.json",
        fixture("drifted.json").replacen("\"location\"", &deep, 1),
    );
    place
        .run("apply deep.json -r uppercase-locations")
        .refuses("128 levels");
    place
        .run("apply deep.json -t ci-editor -e 'remove: $.inputs.role'")
        .ok();
}

#[test]
fn a_list_that_only_looks_like_the_resources_is_not_taken_for_them() {
    let decoy = "\"decoy\": {\"resources\": [\n  {\"urn\": \"x\"\n  }]},\n    \"deployment\"";
    let text = fixture("healthy.json").replacen("\"deployment\"", decoy, 1);
    let place = Place::holding(&text);
    place.run("list s.json").ok().says("16 resources");
    assert_eq!(place.run("apply s.json -o -").ok().out, text);
}
