//! A command for the user to run. Every command that a report prints is built here.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::path::Path;

use serde::{Serialize, Serializer};

use crate::words::is_unsafe;

/// Its `Display` is the line to paste into a POSIX shell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShellCommand {
    program: &'static str,
    args: Vec<Word>,
    piped_to: Option<Box<ShellCommand>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Word {
    Text(String),
    /// The shell's own, such as `>`.
    Operator(&'static str),
    State,
    Name,
    Urn,
}

/// What a command's places stand for. A hint is written where these are not known, and one that is `None` stays open.
#[derive(Clone, Copy, Default)]
pub struct Places<'a> {
    pub state: Option<&'a [String]>,
    pub name: Option<&'a str>,
    pub urn: Option<&'a str>,
}

impl<'a> Places<'a> {
    /// Without any `arguments`, the user must name the state.
    pub fn of_state(arguments: &'a [String]) -> Self {
        Self {
            state: Some(arguments).filter(|it| !it.is_empty()),
            ..Self::default()
        }
    }
}

impl Word {
    fn of_template(word: String) -> Self {
        let special = [Self::State, Self::Name, Self::Urn].into_iter();
        let mut special = special.chain([">", "2>&1", "|"].map(Self::Operator));
        special
            .find(|it| it.text() == word)
            .unwrap_or(Self::Text(word))
    }

    fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Operator(operator) => operator,
            Self::State => "STATE",
            Self::Name => "NAME",
            Self::Urn => "URN",
        }
    }
}

impl ShellCommand {
    pub fn new(program: &'static str) -> Self {
        Self {
            program,
            args: Vec::new(),
            piped_to: None,
        }
    }

    /// A command of Pulumi's or ours, as a hint has it. `None` unless it would be printed just so.
    pub fn template(line: &str) -> Option<Self> {
        let (program, rest) = line.split_once(' ')?;
        let program = ["pulumi", "stackmend"]
            .into_iter()
            .find(|it| *it == program)?;
        let command = Self {
            args: shlex::split(rest)?
                .into_iter()
                .map(Word::of_template)
                .collect(),
            ..Self::new(program)
        };
        (command.to_string() == line).then_some(command)
    }

    pub fn pulumi(words: &[&str]) -> Self {
        Self::new("pulumi").args(words.iter().copied())
    }

    pub fn stackmend(subcommand: &str) -> Self {
        Self::new("stackmend").arg(subcommand)
    }

    /// `arguments` name a state; without any, the user must.
    pub fn on_state(subcommand: &str, arguments: &[String]) -> Self {
        let mut command = Self::stackmend(subcommand);
        command.args.push(Word::State);
        command.filled(Places::of_state(arguments))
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
        self.args.push(Word::Text(arg.into()));
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| Word::Text(arg.into())));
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

    /// `NAME` is a resource's only next to the state. Elsewhere it may be a stack's, or a recipe's.
    /// Which `URN` one of our edits is for, the user must choose.
    pub fn filled(&self, places: Places<'_>) -> Self {
        let mut args = Vec::new();
        for (at, word) in self.args.iter().enumerate() {
            let follows_state = self.args[..at].last() == Some(&Word::State);
            let value: Option<Vec<&str>> = match word {
                Word::State => places
                    .state
                    .map(|all| all.iter().map(String::as_str).collect()),
                Word::Name if follows_state => places.name.map(|name| vec![name]),
                Word::Urn if self.program == "pulumi" => places.urn.map(|urn| vec![urn]),
                Word::Name | Word::Urn | Word::Text(_) | Word::Operator(_) => None,
            };
            match value {
                Some(texts) => args.extend(texts.into_iter().map(|it| Word::Text(it.to_owned()))),
                None => args.push(word.clone()),
            }
        }
        Self {
            args,
            ..self.clone()
        }
    }

    /// The program and its arguments, without quotes.
    pub fn words(&self) -> Vec<&str> {
        let args = self.args.iter().map(Word::text);
        std::iter::once(self.program).chain(args).collect()
    }

    /// Its line, with `own` as the way to run stackmend.
    pub fn line(&self, own: &str) -> String {
        let mut line = if self.program == "stackmend" {
            own
        } else {
            self.program
        }
        .to_owned();
        for word in &self.args {
            line.push(' ');
            match word {
                Word::Text(text) => line += &quoted(text),
                other => line += other.text(),
            }
        }
        match &self.piped_to {
            Some(next) => format!("{line} | {}", next.line(own)),
            None => line,
        }
    }
}

impl fmt::Display for ShellCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line("stackmend"))
    }
}

thread_local! {
    /// serde passes nothing down to the values that it writes.
    static SPELLING: Cell<fn(&ShellCommand) -> String> = Cell::new(ShellCommand::to_string);
}

/// Runs `serialize` with `spell` for each command that it writes.
pub fn with_spelling<T>(spell: fn(&ShellCommand) -> String, serialize: impl FnOnce() -> T) -> T {
    let before = SPELLING.replace(spell);
    let result = serialize();
    SPELLING.set(before);
    result
}

pub fn serialized_spelling(command: &ShellCommand) -> String {
    SPELLING.get()(command)
}

impl Serialize for ShellCommand {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&serialized_spelling(self))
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
