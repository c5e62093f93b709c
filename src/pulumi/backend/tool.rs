//! Running the CLI of a backend's service.

use std::process::{Command, Stdio};

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::interrupt::cancelled;
use crate::pulumi::failure::error_lines;
use crate::pulumi::process::output_unless_interrupted;

/// What it printed.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let tool = command.get_program().to_string_lossy().into_owned();
    let cannot_run = |cause| {
        Error::failed(format!(
            "the backend's own objects are read with `{tool}`, which cannot be run: {cause}"
        ))
        .hint(format!("Install `{tool}`, and put it on PATH."))
    };
    let piped = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let output = piped
        .spawn()
        .and_then(output_unless_interrupted)
        .map_err(cannot_run)?;
    let output = output.ok_or_else(cancelled)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(Error::failed(format!(
        "`{tool}` could not read the backend ({})",
        output.status
    ))
    .with_details(error_lines(&output.stderr))
    .hint(format!(
        "Give `{tool}` the credentials that Pulumi has for the backend."
    )))
}

/// A tool may print nothing, or null, for an empty list.
pub fn json<T: DeserializeOwned + Default>(command: &mut Command) -> Result<T> {
    let printed = run(command)?;
    if printed.trim_ascii().is_empty() {
        return Ok(T::default());
    }
    let tool = command.get_program().to_string_lossy();
    let parsed = serde_json::from_slice::<Option<T>>(&printed);
    parsed.map(Option::unwrap_or_default).map_err(|cause| {
        Error::failed(format!(
            "`{tool}` did not print the JSON that was asked for: {cause}"
        ))
        .hint("See that it is the service's own program, in a current version.")
    })
}
