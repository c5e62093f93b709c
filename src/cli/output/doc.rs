//! A report for people, and its rendering as text. Escaping happens here, so no view can forget it.

use anstyle::{AnsiColor, Style};

use super::dialect;
use crate::command::ShellCommand;
use crate::prose::Prose;
use crate::words::escape;

const NO_BREAK: char = '\u{a0}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tone {
    Plain,
    Strong,
    Dim,
    Good,
    Bad,
    Warn,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Block {
    Blank,
    Heading(String),
    /// Fixed-width text, never wrapped. A leading `+`, `-` or `~` marks a change.
    Line(usize, Vec<(Tone, String)>),
    /// Sentences behind a label such as `hint:`.
    Prose {
        indent: usize,
        tone: Tone,
        label: String,
        text: String,
    },
    Command(usize, String),
    /// One state in the table of several. In text, the name is padded to `width`.
    Row {
        name: String,
        width: usize,
        tone: Tone,
        status: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Doc(pub Vec<Block>);

impl Doc {
    /// Sets the next part off, unless nothing comes before it.
    pub fn gap(&mut self) {
        if self
            .0
            .last()
            .is_some_and(|last| !matches!(last, Block::Blank))
        {
            self.0.push(Block::Blank);
        }
    }

    /// Adds `part` after a gap, unless it is empty.
    pub fn append(&mut self, part: Self) {
        if !part.is_empty() {
            self.gap();
            self.0.extend(part.0);
        }
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.gap();
        self.0.push(Block::Heading(text.into()));
    }

    pub fn line<S: Into<String>>(
        &mut self,
        indent: usize,
        spans: impl IntoIterator<Item = (Tone, S)>,
    ) {
        self.0.push(Block::Line(
            indent,
            spans
                .into_iter()
                .map(|(tone, text)| (tone, text.into()))
                .collect(),
        ));
    }

    pub fn say(&mut self, indent: usize, text: impl Into<Prose>) {
        self.labelled(indent, Tone::Plain, "", text);
    }

    pub fn labelled(&mut self, indent: usize, tone: Tone, label: &str, text: impl Into<Prose>) {
        self.0.push(Block::Prose {
            indent,
            tone,
            label: label.to_owned(),
            text: text.into().spelled(dialect::spelled),
        });
    }

    /// A recipe's text, in which a line end starts a paragraph. Nothing is added for none.
    pub fn paragraphs(&mut self, indent: usize, tone: Tone, label: &str, text: &str) {
        self.in_paragraphs(indent, tone, label, &Prose::template(text));
    }

    pub fn in_paragraphs(&mut self, indent: usize, tone: Tone, label: &str, text: &Prose) {
        let text = text.spelled(dialect::spelled);
        let mut paragraphs = text
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(str::to_owned);
        if let Some(first) = paragraphs.next() {
            self.labelled(indent, tone, label, first);
        }
        let hanging = indent + label.len() + usize::from(!label.is_empty());
        for paragraph in paragraphs {
            self.labelled(hanging, tone, "", paragraph);
        }
    }

    pub fn command(&mut self, indent: usize, command: &ShellCommand) {
        self.code(indent, &dialect::spelled(command));
    }

    /// A line of a program, or some flags, to copy.
    pub fn code(&mut self, indent: usize, code: &impl ToString) {
        self.0.push(Block::Command(indent, code.to_string()));
    }

    pub fn warning(&mut self, indent: usize, warning: impl Into<Prose>) {
        self.labelled(indent, Tone::Warn, "warning:", warning);
    }

    pub fn hint(&mut self, indent: usize, hint: impl Into<Prose>) {
        self.labelled(indent, Tone::Note, "hint:", hint);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The text with ANSI styles, which the stream drops where they do not belong.
    pub fn to_text(&self, width: Option<usize>) -> String {
        let mut out = String::new();
        for block in &self.0 {
            match block {
                Block::Blank => {}
                Block::Row {
                    name,
                    width,
                    tone,
                    status,
                } => {
                    out += &format!(
                        "  {:width$}  {}",
                        escape(name),
                        paint(*tone, &escape(status))
                    );
                }
                Block::Heading(text) => {
                    out += &wrapped(0, Tone::Strong, "", text, width, Tone::Strong)
                }
                Block::Prose {
                    indent,
                    tone,
                    label,
                    text,
                } => out += &wrapped(*indent, *tone, label, text, width, Tone::Plain),
                Block::Line(indent, spans) => {
                    out += &" ".repeat(*indent);
                    for (tone, text) in spans.iter() {
                        out += &paint(*tone, &escape(text));
                    }
                }
                Block::Command(indent, command) => {
                    out += &format!(
                        "{}{}",
                        " ".repeat(*indent),
                        paint(Tone::Note, &escape(command))
                    )
                }
            }
            out.push('\n');
        }
        out
    }
}

fn paint(tone: Tone, text: &str) -> String {
    let style = match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Dim => Style::new().dimmed(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Bad => AnsiColor::Red.on_default(),
        Tone::Warn => AnsiColor::Yellow.on_default(),
        Tone::Note => AnsiColor::Cyan.on_default(),
    };
    format!("{style}{text}{style:#}")
}

fn wrapped(
    indent: usize,
    tone: Tone,
    label: &str,
    text: &str,
    width: Option<usize>,
    body: Tone,
) -> String {
    let lead = if label.is_empty() {
        String::new()
    } else {
        format!("{} ", paint(tone, &escape(label)))
    };
    let hang = indent
        + if label.is_empty() {
            0
        } else {
            label.chars().count() + 1
        };
    let text = escape(text);
    let Some(width) = width else {
        return format!("{}{lead}{}", " ".repeat(indent), paint(body, &text));
    };
    // What stands in backticks may be copied, so it stays on one line.
    let parts = text.split('`').enumerate().map(|(at, part)| {
        if at % 2 == 1 {
            part.replace(' ', &NO_BREAK.to_string())
        } else {
            part.to_owned()
        }
    });
    let joined = parts.collect::<Vec<_>>().join("`");
    let options = textwrap::Options::new(width.saturating_sub(hang).max(20))
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    let lines = textwrap::wrap(&joined, options).join(&format!("\n{}", " ".repeat(hang)));
    format!(
        "{}{lead}{}",
        " ".repeat(indent),
        paint(body, &lines.replace(NO_BREAK, " "))
    )
}
