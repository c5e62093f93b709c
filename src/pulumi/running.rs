//! One run of `pulumi` for a stack: its command line, its input, and what it prints.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use super::failure::{error_lines, next_step};
use super::process::output_unless_interrupted;
use super::stack::Stack;
use crate::error::{Error, Result};
use crate::interrupt::{Deferral, cancelled, check_interrupted};
use crate::json::{Json, Scope};
use crate::parallel;
use crate::runs::preview::Preview;
use crate::runs::transcript::debug_log::OWN_RUN_MARK;
use crate::state::State;
use crate::words::{at_most, non_empty};

impl Stack {
    pub(super) fn run_preview(mut command: Command) -> Result<Preview> {
        let _deferral = Deferral::start()?;
        let child = command.stdin(Stdio::null()).spawn().map_err(cannot_run)?;
        let output = output_unless_interrupted(child)
            .map_err(cannot_run)?
            .ok_or_else(cancelled)?;
        // Ctrl-C reaches Pulumi too, and what it printed then is no whole preview.
        check_interrupted()?;
        let mut preview = match Preview::from_bytes(output.stdout.clone()) {
            Ok(preview) => preview,
            Err(error) if output.status.success() => {
                return Err(error.at("the output of `pulumi preview`"));
            }
            Err(_) => Preview::default(),
        };
        if !output.status.success() && preview.errors.is_empty() {
            let said = error_lines(&output.stderr).join("\n");
            preview.add_failure(non_empty(&said).unwrap_or(&output.status.to_string()));
        }
        Ok(preview)
    }

    pub(super) fn state(&self, args: &[&str]) -> Result<State> {
        let state = State::from_bytes(without_preamble(self.succeed(args, &[])?))
            .map_err(|error| error.at("the output of `pulumi stack export`"))?;
        Ok(state.with_passphrase_if(self.passphrase.as_ref()))
    }

    pub(super) fn json(&self, args: &[&str]) -> Result<Json> {
        Json::parse(
            String::from_utf8_lossy(&without_preamble(self.succeed(args, &[])?)),
            Scope::default(),
        )
        .map_err(|cause| {
            Error::failed(format!(
                "`pulumi {}` did not print JSON: {cause}",
                args.join(" ")
            ))
            .hint("Run it yourself to see why.")
        })
    }

    pub(super) fn succeed(&self, args: &[&str], input: &[&str]) -> Result<Vec<u8>> {
        let output = self.run(args, input)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let mut said = error_lines(&output.stderr);
        if args.first() == Some(&"refresh") {
            // An operation's errors are part of its display.
            let display = String::from_utf8_lossy(&output.stdout);
            said.extend(at_most(
                5,
                display
                    .lines()
                    .map(str::trim)
                    .filter(|line| line.starts_with("error:"))
                    .map(str::to_owned),
            ));
        }
        let hint = next_step(&said);
        let command: Vec<&str> = args
            .iter()
            .copied()
            .take_while(|arg| !arg.starts_with('-'))
            .collect();
        Err(Error::failed(format!(
            "`pulumi {}` failed ({})",
            command.join(" "),
            output.status
        ))
        .with_details(said)
        .hint(hint))
    }

    fn run(&self, args: &[&str], input: &[&str]) -> Result<Output> {
        let mut child = self.command(args)?.spawn().map_err(cannot_run)?;
        let stdin = child.stdin.take();
        // If Pulumi stops reading, its exit status says why.
        let feed = || -> io::Result<()> {
            let Some(stdin) = stdin else { return Ok(()) };
            let mut stdin = io::BufWriter::new(stdin);
            for piece in input {
                stdin.write_all(piece.as_bytes())?;
            }
            stdin.flush()
        };
        let (output, _) = parallel::both(|| child.wait_with_output(), feed);
        output.map_err(cannot_run)
    }

    pub(super) fn command(&self, args: &[&str]) -> Result<Command> {
        if let Some(cause) = &self.unlisted {
            return Err(cause.clone());
        }
        let mut command = Command::new("pulumi");
        command.args(args).arg("--non-interactive");
        command
            .env("PULUMI_SKIP_UPDATE_CHECK", "true")
            .env("NO_COLOR", "1")
            .env(OWN_RUN_MARK, "1");
        // Each such variable acts as a flag, which would change what we run or what it prints.
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("PULUMI_OPTION_") {
                command.env_remove(name);
            }
        }
        command.env_remove("PULUMI_ENABLE_STREAMING_JSON_PREVIEW");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !self.name.is_empty() {
            command.arg(format!("--stack={}", self.name));
        }
        if matches!(args.first(), Some(&("preview" | "refresh" | "config")))
            && let Some(file) = &self.config_file
        {
            command.arg("--config-file").arg(file);
        }
        if let Some(url) = &self.backend {
            command.env("PULUMI_BACKEND_URL", url);
        }
        if let Some(passphrase) = &self.passphrase {
            command.env("PULUMI_CONFIG_PASSPHRASE", passphrase.reveal());
        }
        if let Some(cwd) = &self.cwd {
            cwd.read_dir()
                .map_err(|cause| Error::io("read", cwd, cause))?;
            command.current_dir(cwd);
        }
        Ok(command)
    }
}

fn cannot_run(cause: io::Error) -> Error {
    Error::failed(format!("cannot run `pulumi`: {cause}"))
        .hint(
            "Install the Pulumi CLI and put it on PATH, or work on a file from `pulumi stack \
             export`.",
        )
        .caused_by(cause)
}

/// Pulumi Cloud's notices come on standard output, ahead of the JSON.
fn without_preamble(mut output: Vec<u8>) -> Vec<u8> {
    let lines = output.split_inclusive(|byte| *byte == b'\n');
    let is_json = |line: &&[u8]| {
        line.starts_with(b"{")
            || line.starts_with(b"[{")
            || matches!(line.trim_ascii(), b"[" | b"[]")
    };
    let start: usize = lines
        .take_while(|line| !is_json(line))
        .map(<[u8]>::len)
        .sum();
    if start < output.len() {
        output.drain(..start);
    }
    output
}
