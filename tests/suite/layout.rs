//! The layout of `src/`: imports point down one list, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::common::*;

/// Highest first. The single files at the top of `src/` are below all of these.
const LAYERS: [&str; 17] = [
    "cli", "workflow", "store", "pulumi", "provider", "diagnose", "adoption", "pairing", "asking",
    "runs", "plan", "recipe", "check", "facts", "state", "secrets", "json",
];

type Module = Vec<String>;

/// Each module, with its text up to its tests.
fn modules() -> BTreeMap<Module, String> {
    let src = Path::new(ROOT).join("src");
    let mut modules = BTreeMap::new();
    for file in files_under(&src) {
        let relative = file.strip_prefix(&src).unwrap().with_extension("");
        let mut module: Module = relative
            .iter()
            .map(|part| part.to_str().unwrap().to_owned())
            .collect();
        module.pop_if(|last| last == "mod");
        if file.extension().unwrap() == "rs" && module != ["lib"] && module != ["main"] {
            let text = std::fs::read_to_string(&file).unwrap();
            modules.insert(module, text.split("mod tests {").next().unwrap().to_owned());
        }
    }
    modules
}

/// The modules that each module names in a `use`, or in a path from `crate` or `super`.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let modules = modules();
    let paths = Regex::new(r"\b((?:crate|super|self)(?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let mut imports = BTreeMap::new();
    for (module, text) in &modules {
        let code: Vec<&str> = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        let code = code
            .join("\n")
            .replace("pub(crate)", "")
            .replace("pub(super)", "");
        let mut used = BTreeSet::new();
        for found in paths.captures_iter(&code) {
            for last in found.get(2).map_or("", |list| list.as_str()).split(',') {
                let mut path = module.clone();
                for part in found[1].split("::").chain([last.trim()]) {
                    match part {
                        "crate" => path.clear(),
                        "super" => drop(path.pop()),
                        "self" | "" => {}
                        name => path.push(name.to_owned()),
                    }
                }
                while !path.is_empty() && !modules.contains_key(&path) {
                    path.pop();
                }
                if !path.is_empty() && path != *module {
                    used.insert(path);
                }
            }
        }
        // A `pub use child::Item` has no prefix.
        for child in modules
            .keys()
            .filter(|other| other.len() == module.len() + 1 && other.starts_with(module))
        {
            if code.contains(&format!("use {}::", child.last().unwrap())) {
                used.insert(child.clone());
            }
        }
        imports.insert(module.clone(), used);
    }
    imports
}

#[test]
fn imports_point_down_the_layers() {
    let depth = |module: &Module| {
        LAYERS
            .iter()
            .position(|layer| *layer == module[0])
            .unwrap_or(LAYERS.len())
    };
    let imports = imports();
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 500);
    for (module, used) in &imports {
        assert!(
            module.len() == 1 || depth(module) < LAYERS.len(),
            "{module:?} is in no layer"
        );
        for other in used {
            assert!(depth(other) >= depth(module), "{module:?} uses {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut imports = imports();
    // What is on no circle goes in the end: it imports nothing that is left, or nothing that is left imports it.
    loop {
        let left = imports.clone();
        imports.retain(|module, used| {
            used.iter().any(|other| left.contains_key(other))
                && left.values().any(|others| others.contains(module))
        });
        if imports.len() == left.len() {
            break;
        }
    }
    assert!(imports.is_empty(), "{:?}", imports.keys());
}

#[test]
fn only_the_command_line_prints_or_exits() {
    let printing = Regex::new(r"stdout\(\)|stderr\(\)|process::exit|print(ln)?!").unwrap();
    for (module, text) in modules() {
        assert!(
            module[0] == "cli" || !printing.is_match(&text),
            "{module:?}"
        );
    }
}

#[test]
fn each_folder_opens_with_a_paragraph_and_has_room_for_its_files() {
    let files = files_under(&Path::new(ROOT).join("src"));
    for door in files.iter().filter(|file| file.ends_with("mod.rs")) {
        let text = std::fs::read_to_string(door).unwrap();
        assert!(
            text.lines()
                .take_while(|line| line.starts_with("//!"))
                .count()
                >= 2,
            "{door:?}"
        );
        assert!(
            files
                .iter()
                .filter(|file| file.parent() == door.parent())
                .count()
                <= 20,
            "{door:?}"
        );
    }
}

#[test]
fn only_the_transaction_writes_and_only_undo_passes_the_gate_by() {
    for (call, allowed) in [
        (".commit(", &["workflow/write", "store"][..]),
        ("stack.import(", &["store/live"]),
        ("Plan::of_backup(", &["workflow/commands/undo"]),
    ] {
        let all = modules();
        let callers = all.iter().filter(|(_, text)| text.contains(call));
        let callers: Vec<String> = callers.map(|(module, _)| module.join("/")).collect();
        assert!(!callers.is_empty(), "{call}");
        for caller in callers {
            assert!(
                allowed.iter().any(|it| caller.starts_with(it)),
                "{caller} has {call}"
            );
        }
    }
}

/// Its private field keeps any other file from building one.
#[test]
fn no_finding_is_changed_once_it_is_made() {
    let changing = Regex::new(
        r"&mut \[?(Vec<)?Finding\b|\bmut findings?:|\bmut finding\b|\bfinding(\.\w+)+ \+?= ",
    )
    .unwrap();
    assert!(changing.is_match("finding.hint += more"));
    for (module, text) in modules() {
        assert_eq!(
            changing.find(&text).map(|it| it.as_str()),
            None,
            "{module:?}"
        );
    }
}
