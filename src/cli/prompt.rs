//! Questions at a terminal. Ctrl-C cancels the command at each of them, and so does Esc unless [`or_back`] catches it.

use std::collections::HashMap;
use std::io;

use dialoguer::console::{Key, Term, truncate_str};
use dialoguer::theme::{ColorfulTheme, Theme};
use dialoguer::{FuzzySelect, MultiSelect, Select};
use zeroize::Zeroizing;

use crate::cli::output::mask;
use crate::cli::terminal;
use crate::error::{Error, Result};
use crate::interrupt::{cancelled, check_interrupted, declined, expect_last_words};
use crate::state::urn::Urn;
use crate::words::escape;

const PAGE: usize = 12;

fn ask<T>(question: impl FnOnce(&Term, &ColorfulTheme) -> io::Result<Option<T>>) -> Result<T> {
    expect_last_words();
    check_interrupted()?;
    let term = terminal::for_questions();
    let answer = question(&term, &ColorfulTheme::default());
    // dialoguer leaves the cursor hidden when it is interrupted.
    let _ = term.show_cursor();
    // The key Ctrl-C is an error of dialoguer's own, and a signal one of the system's.
    let answer = answer.map_err(|cause| match cause.raw_os_error() {
        None => declined(),
        Some(_) => cancelled(),
    });
    if !matches!(answer, Ok(Some(_))) {
        let _ = term.write_line("");
    }
    check_interrupted()?;
    answer?.ok_or_else(Error::escape)
}

/// `None` if the user pressed Esc at some question on the way to `result`.
pub fn or_back<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_escape() => Ok(None),
        other => other.map(Some),
    }
}

/// Text on one row, since a menu is redrawn by counting rows.
fn row(term: &Term, text: &str, margin: usize) -> String {
    truncate_str(
        &escape(&mask::over_text(text)),
        usize::from(term.size().1).saturating_sub(margin).max(20),
        "…",
    )
    .into_owned()
}

fn rows(term: &Term, items: &[impl AsRef<str>]) -> Vec<String> {
    items
        .iter()
        .map(|item| row(term, item.as_ref(), 8))
        .collect()
}

/// `question` behind the names of what it is about, which may have left the screen.
pub fn about(urns: &[Urn], question: &str) -> String {
    const WIDEST: usize = 24;
    match urns {
        [] => question.to_owned(),
        [only] => format!("{}: {question}", truncate_str(only.name(), WIDEST, "…")),
        [first, rest @ ..] => format!(
            "{} and {} more: {question}",
            truncate_str(first.name(), WIDEST - 8, "…"),
            rest.len()
        ),
    }
}

/// Leaves the answer on one row, with a gap below it.
fn recall(
    term: &Term,
    theme: &ColorfulTheme,
    question: &str,
    answer: Option<&String>,
) -> io::Result<()> {
    let Some(answer) = answer else { return Ok(()) };
    let mut line = String::new();
    theme
        .format_select_prompt_selection(&mut line, question, answer)
        .map_err(io::Error::other)?;
    term.write_line(&format!(
        "{}\n",
        truncate_str(&line, usize::from(term.size().1).max(20) - 1, "…")
    ))
}

pub fn select(question: &str, items: &[impl AsRef<str>], default: usize) -> Result<usize> {
    ask(|term, theme| {
        let question = row(term, question, 6);
        let items = rows(term, items);
        let menu = Select::with_theme(theme)
            .with_prompt(&question)
            .items(&items)
            .report(false);
        let picked = menu
            .default(default)
            .max_length(PAGE)
            .interact_on_opt(term)?;
        recall(term, theme, &question, picked.and_then(|at| items.get(at))).map(|()| picked)
    })
}

/// One of `options`, each shown by its label.
pub fn choose<T: Copy + PartialEq>(question: &str, options: &[(T, &str)], default: T) -> Result<T> {
    let labels: Vec<&str> = options.iter().map(|(_, label)| *label).collect();
    let start = options
        .iter()
        .position(|(option, _)| *option == default)
        .unwrap_or_default();
    let picked = select(question, &labels, start)?;
    Ok(options.get(picked).map_or(default, |(option, _)| *option))
}

pub fn search(question: &str, items: &[impl AsRef<str>]) -> Result<usize> {
    ask(|term, theme| {
        // dialoguer tells the picked item by its text, so no two may be alike.
        let mut seen: HashMap<String, usize> = HashMap::new();
        let apart = |row: String| match seen
            .entry(row.clone())
            .and_modify(|times| *times += 1)
            .or_insert(1)
        {
            1 => row,
            times => format!("{row} {times}"),
        };
        let items: Vec<String> = rows(term, items).into_iter().map(apart).collect();
        let menu = FuzzySelect::with_theme(theme)
            .with_prompt(format!("{question} Type to search"))
            .items(&items)
            .report(false);
        let picked = menu.default(0).max_length(PAGE).interact_on_opt(term)?;
        recall(term, theme, question, picked.and_then(|at| items.get(at))).map(|()| picked)
    })
}

pub fn several(question: &str, items: &[impl AsRef<str>]) -> Result<Vec<usize>> {
    ask(|term, theme| {
        Ok(MultiSelect::with_theme(theme)
            .with_prompt(question)
            .items(rows(term, items))
            .report(false)
            .max_length(PAGE)
            .interact_on_opt(term)?)
    })
}

/// Defaults to no, and waits for Enter, so that a stray key writes nothing.
pub fn confirm(question: &str) -> Result<bool> {
    yes_or_no(question, None)
}

/// For what changes nothing, so that Enter may agree to it.
pub fn confirm_by_default(question: &str) -> Result<bool> {
    yes_or_no(question, Some(true))
}

fn yes_or_no(question: &str, default: Option<bool>) -> Result<bool> {
    ask(|term, theme| {
        let mut lead = String::new();
        theme
            .format_confirm_prompt(&mut lead, &row(term, question, 16), default)
            .map_err(io::Error::other)?;
        let answer = typed_after(term, &format!("{lead} "), false)?;
        Ok(
            answer.map(|text| match text.trim().to_lowercase().as_str() {
                "" => default.unwrap_or(false),
                typed => matches!(typed, "y" | "yes"),
            }),
        )
    })
}

/// A line of text. dialoguer's own `Input` and `Password` cannot be left with Esc.
pub fn line(question: &str, hidden: bool) -> Result<Zeroizing<String>> {
    ask(|term, theme| {
        let mut lead = String::new();
        theme
            .format_input_prompt(&mut lead, &row(term, question, 24), None)
            .map_err(io::Error::other)?;
        typed_after(term, &lead, hidden)
    })
}

/// A line of text. dialoguer's own `Input`, `Password` and waiting `Confirm` cannot be left with Esc.
fn typed_after(term: &Term, lead: &str, hidden: bool) -> io::Result<Option<Zeroizing<String>>> {
    term.write_str(lead)?;
    let mut typed = Zeroizing::new(String::new());
    loop {
        match term.read_key_raw()? {
            Key::Enter => return term.write_line("").map(|()| Some(typed)),
            Key::Escape => return Ok(None),
            Key::CtrlC | Key::Char('\u{4}') => return Err(io::ErrorKind::Interrupted.into()),
            Key::Backspace if typed.pop().is_some() && !hidden => term.clear_chars(1)?,
            Key::Char(c) if !c.is_control() => {
                typed.push(c);
                term.write_str(&if hidden { String::new() } else { c.to_string() })?;
            }
            _ => {}
        }
    }
}
