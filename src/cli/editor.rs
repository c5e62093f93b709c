//! The user's editor.

use std::path::Path;
use std::process::Command;
use std::{env, io};

use crate::cli::terminal;
use crate::error::{Error, Result};

pub fn open(file: &Path) -> Result<()> {
    let chosen = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| env::var(name).ok())
        .find(|editor| !editor.trim().is_empty());
    let editor = match chosen {
        Some(editor) => editor,
        None if terminal::can_ask() => if cfg!(windows) { "notepad" } else { "vi" }.to_owned(),
        None => {
            return Err(
                Error::refused("there is no terminal, and no editor is set").hint(
                    "Set VISUAL or EDITOR. In a script, use `stackmend apply STATE -t NAME -e \
                     STEP`.",
                ),
            );
        }
    };
    // Standard output may be taken by the state or a report.
    match through_shell(&editor)
        .arg(file)
        .stdout(io::stderr())
        .status()
    {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::refused(format!(
            "the editor `{editor}` failed ({status}), so nothing was written"
        ))
        .hint("VISUAL or EDITOR names it.")),
        Err(cause) => Err(
            Error::failed(format!("cannot run the editor `{editor}`: {cause}"))
                .hint("VISUAL or EDITOR names it.")
                .caused_by(cause),
        ),
    }
}

/// The setting may have arguments, as `code --wait` has.
fn through_shell(editor: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "/bin/sh" });
    if cfg!(windows) {
        command.arg("/C").args(editor.split_whitespace());
    } else {
        command.args(["-c", &format!("{editor} \"$@\""), "sh"]);
    }
    command
}
