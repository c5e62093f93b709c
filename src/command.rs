//! A command for the user to run. Every command that a report prints is built here.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use serde::{Serialize, Serializer};

use crate::words::is_unsafe;

/// Its `Display` is the line to paste into a POSIX shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellCommand {
    program: &'static str,
    args: Vec<String>,
    piped_to: Option<Box<ShellCommand>>,
}

impl ShellCommand {
    pub fn new(program: &'static str) -> Self {
        Self {
            program,
            args: Vec::new(),
            piped_to: None,
        }
    }

    pub fn stackmend(subcommand: &str) -> Self {
        Self::new("stackmend").arg(subcommand)
    }

    /// `arguments` name a state; without any, the user must.
    pub fn on_state(subcommand: &str, arguments: &[String]) -> Self {
        match arguments {
            [] => Self::stackmend(subcommand).arg("STATE"),
            _ => Self::stackmend(subcommand).args(arguments),
        }
    }

    /// An import always names its stack: the selected one may be another, and an empty state fits any.
    /// Without a file, it reads standard input.
    pub fn pulumi_import(file: Option<&Path>, stack: Option<&str>) -> Self {
        Self::new("pulumi")
            .args(["stack", "import"])
            .path_flag("--file", file)
            .flag("--stack", stack.unwrap_or("STACK"))
    }

    /// A refresh of the whole stack would also record what one resource manages of another's object,
    /// and the next `up` would take that away.
    pub fn pulumi_refresh(urn: &str) -> Self {
        Self::new("pulumi").arg("refresh").flag("--target", urn)
    }

    pub fn arg(mut self, arg: impl Into<String>) -> Self {
        self.args.push(arg.into());
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn flag(self, name: &str, value: impl Into<String>) -> Self {
        self.arg(name).arg(value)
    }

    pub fn path(self, path: &Path) -> Self {
        self.arg(path_argument(path))
    }

    /// Adds the flag only if there is a path.
    pub fn path_flag(self, name: &str, path: Option<&Path>) -> Self {
        match path {
            Some(path) => self.arg(name).path(path),
            None => self,
        }
    }

    pub fn piped_to(self, next: Self) -> Self {
        Self {
            piped_to: Some(Box::new(next)),
            ..self
        }
    }
}

impl fmt::Display for ShellCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.program, joined(&self.args))?;
        match &self.piped_to {
            Some(next) => write!(f, " | {next}"),
            None => Ok(()),
        }
    }
}

impl Serialize for ShellCommand {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A path as one argument, where it cannot pass for a flag. `-` alone is a standard stream.
pub fn path_argument(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with('-') && text != "-" {
        format!("./{text}")
    } else {
        text.into_owned()
    }
}

/// `text` with `arguments` in place of `STATE` in each `stackmend COMMAND STATE`. Hints are written
/// where the state's name is not known.
pub fn substitute_state(text: &str, arguments: &[String]) -> String {
    let mut substituted = text.to_owned();
    if arguments.is_empty() || !text.contains(" STATE") {
        return substituted;
    }
    let subcommands = text.split("stackmend ").skip(1).filter_map(|rest| {
        let (subcommand, rest) = rest.split_once(' ')?;
        rest.starts_with("STATE").then_some(subcommand)
    });
    for subcommand in subcommands {
        let command = ShellCommand::stackmend(subcommand).args(arguments);
        substituted = substituted.replace(
            &format!("stackmend {subcommand} STATE"),
            &command.to_string(),
        );
    }
    substituted
}

/// `args` as the words of a shell command.
pub fn joined(args: &[impl AsRef<str>]) -> String {
    let words: Vec<Cow<'_, str>> = args.iter().map(|arg| quoted(arg.as_ref())).collect();
    words.join(" ")
}

/// `word` as one argument of a POSIX shell command.
fn quoted(word: &str) -> Cow<'_, str> {
    let harmless = |c: char| c.is_ascii_alphanumeric() || "_-./:=@+,".contains(c);
    if !word.is_empty() && word.chars().all(harmless) {
        return Cow::Borrowed(word);
    }
    if word.contains(is_unsafe) {
        return Cow::Owned(spelled_by_printf(word));
    }
    // Single quotes only: inside double quotes an interactive shell still expands `!`.
    Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
}

/// A report never shows a character that cannot be seen, so the shell must make it from its bytes.
fn spelled_by_printf(word: &str) -> String {
    let mut format = String::new();
    for byte in word.bytes() {
        if byte.is_ascii_alphanumeric() || b" ./:=_".contains(&byte) {
            format.push(char::from(byte));
        } else {
            format += &format!("\\{byte:03o}");
        }
    }
    format!("\"$(printf '{format}')\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_word_reaches_the_command_unchanged() {
        for word in ["", "a b", "a$b::c", "it's", "`x`;!y", "a\\b\"", "*"] {
            assert_eq!(shlex::split(&quoted(word)), Some(vec![word.to_owned()]));
        }
    }
}
