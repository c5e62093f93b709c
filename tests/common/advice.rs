//! Following every command that `check` prints, as a user would.

use std::collections::HashSet;

use serde_json::Value;

use super::{BINARY, Place, Ran};

/// The arguments that a shell makes of each command in `text`.
pub fn printed_commands(place: &Place, text: &str) -> Vec<Vec<String>> {
    let lines = text.lines().map(str::trim).filter(|line| {
        line.starts_with("stackmend apply ") || line.starts_with("stackmend refactor ")
    });
    let through_shell = |line: &str| {
        let mut shell = place.program("/bin/sh", "-c");
        shell.arg(format!("stackmend() {{ printf '%s\\0' \"$@\"; }}; {line}"));
        Ran::of(shell, "")
            .ok()
            .out
            .split_terminator('\0')
            .map(str::to_owned)
            .collect()
    };
    lines.map(through_shell).collect()
}

pub fn texts(list: &Value) -> Vec<String> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|text| text.as_str().unwrap().to_owned())
        .collect()
}

/// Runs a cure, with made-up values for what it needs. `report` is where it was offered.
pub fn run_cure(place: &Place, cure: &Value, report: &Value) -> Ran {
    let args = texts(&cure["args"]);
    let mut command = place.program(BINARY, "");
    command.args(&args).args(["--json", "--yes"]);
    if cure["summary"]
        .as_str()
        .is_some_and(|summary| summary.contains("set PULUMI_CONFIG_PASSPHRASE"))
    {
        command.env("PULUMI_CONFIG_PASSPHRASE", "correct-horse");
    }
    for need in texts(&cure["needs"]) {
        let value = match need.split('-').next().unwrap() {
            "id" => format!("made-up-{need}"),
            "copy" => "1".to_owned(),
            "type" => "a:new:Thing".to_owned(),
            "url" | "name" | "key" | "organization" | "value" => "made-up".to_owned(),
            "to" if args.concat().contains("set-schema-version") => "1".to_owned(),
            "to" if args.concat().contains("set-provider-version") => "1.2.3".to_owned(),
            "to" => report
                .to_string()
                .split("Use the provider ")
                .nth(1)
                .unwrap()
                .split(['"', '.'])
                .next()
                .unwrap()
                .to_owned(),
            other => panic!("no value for `{other}`"),
        };
        command.args(["--set", &format!("{need}={value}")]);
    }
    Ran::of(command, "")
}

/// Follows each cure of `check ARGUMENTS`, each time from the same content of `file`. Each must be printed as
/// the JSON has it, succeed, end its finding, and change no resource outside its finding. Returns how many there were.
pub fn follow_every_cure(place: &Place, file: &str, arguments: &str) -> usize {
    let original = std::fs::read(place.path(file)).unwrap();
    let report = place.run(&format!("check {arguments} --json")).json();
    let mut offered: Vec<(&Value, &Value)> = Vec::new();
    for holder in report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .chain([&report])
    {
        offered.extend(
            holder["cures"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|cure| (holder, cure)),
        );
    }
    let printed = printed_commands(place, &place.run(&format!("check {arguments}")).out);
    for command in &printed {
        let is_it = |(_, cure): &(&Value, &Value)| {
            let args = texts(&cure["args"]);
            command.starts_with(&args)
                && command.len() == args.len() + 2 * texts(&cure["needs"]).len() + 1
        };
        assert!(
            offered.iter().any(is_it),
            "printed and not in the JSON: {command:?}"
        );
    }
    assert_eq!(printed.is_empty(), offered.is_empty());

    for (finding, cure) in &offered {
        let ran = run_cure(place, cure, &report);
        assert_eq!(ran.code, 0, "{cure}\n{}", ran.all());
        let changes = ran.json()["changes"].as_array().unwrap().clone();
        assert!(!changes.is_empty() && cure["proof"].is_string(), "{cure}");
        if finding.get("code").is_some() {
            touches_nothing_else(finding, cure, &changes);
            let result = ran.json()["output"]
                .as_str()
                .map_or(arguments.to_owned(), |output| {
                    if output == "export.json" {
                        arguments.replacen(file, output, 1)
                    } else {
                        arguments.to_owned()
                    }
                });
            is_ended(
                finding,
                cure,
                &place.run(&format!("check {result} --json")).json(),
            );
        }
        place.write(file, &original);
    }
    offered.len()
}

/// What it changes outside its finding, it must declare.
fn touches_nothing_else(finding: &Value, cure: &Value, changes: &[Value]) {
    let mut own: HashSet<String> = texts(&finding["urns"]).into_iter().collect();
    for side_effect in texts(&cure["side_effects"]) {
        assert!(own.insert(side_effect), "{finding}");
    }
    for change in changes {
        let Some(urn) = change["urn"].as_str() else {
            continue;
        };
        assert!(own.contains(urn), "{urn} is outside {finding}");
        if change["op"] == "rename" {
            own.insert(change["after"].as_str().unwrap().to_owned());
        }
    }
}

/// The old preview still shows its diff, but this cure is not offered again.
fn is_ended(finding: &Value, cure: &Value, report: &Value) {
    let is_about_error = finding["message"]
        .as_str()
        .unwrap()
        .starts_with("Pulumi said");
    let is_same = |other: &&Value| {
        ["code", "urn", "path", "recipe"]
            .iter()
            .all(|key| other[key] == finding[key])
    };
    for same in report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(is_same)
    {
        assert!(
            (same.get("op").is_some() || is_about_error)
                && (!texts(&cure["needs"]).is_empty()
                    || !same["cures"].as_array().unwrap().contains(cure)),
            "still there: {same}"
        );
    }
}
