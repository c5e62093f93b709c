//! Embeds every file under `recipes/` and `facts/`, so that a new recipe, provider or family of
//! errors takes a file and no Rust.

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

/// Writes the list of the files in `folder` as Rust, with `row` for each.
fn embed(
    folder: &str,
    list: &str,
    row: impl Fn(&PathBuf) -> String,
) -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={folder}");
    let mut files = Vec::new();
    collect(
        &Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(folder),
        &mut files,
    )?;
    files.sort();
    let rows: String = files.iter().map(row).collect();
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join(list),
        format!("&[\n{rows}]"),
    )?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    embed("recipes", "recipes.rs", |path| {
        let group = path.parent().and_then(Path::file_name).unwrap_or_default();
        let name = path.file_stem().unwrap_or_default();
        format!("Embedded {{ group: {group:?}, name: {name:?}, text: include_str!({path:?}) }},\n")
    })?;
    let text = |path: &PathBuf| format!("include_str!({path:?}),\n");
    embed("facts/providers", "providers.rs", text)?;
    embed("facts/holdings", "holdings.rs", text)?;
    embed("facts/errors", "errors.rs", text)
}
