//! Embeds every file under `recipes/`, so that a new built-in takes a file and no Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, files)?;
        } else if path
            .extension()
            .is_some_and(|extension| extension == "yaml")
        {
            files.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=recipes");
    let mut files = Vec::new();
    collect(
        &Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("recipes"),
        &mut files,
    )?;
    files.sort();
    let row = |path: &PathBuf| {
        let group = path.parent().and_then(Path::file_name).unwrap_or_default();
        let name = path.file_stem().unwrap_or_default();
        format!("Embedded {{ group: {group:?}, name: {name:?}, text: include_str!({path:?}) }},\n")
    };
    let rows: String = files.iter().map(row).collect();
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("recipes.rs"),
        format!("&[\n{rows}]"),
    )?)
}
