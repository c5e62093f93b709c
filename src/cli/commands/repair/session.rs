//! The choices made so far, and trying one more.

use std::collections::HashMap;
use std::path::Path;

use super::choice::Choice;
use crate::cli::output::changes;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::report::{Printer, Report};
use crate::cli::shelf::Shelf;
use crate::cli::subject::Loaded;
use crate::cli::{prompt, terminal};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::{Options, Plan, plan};
use crate::recipe::Recipe;
use crate::recipe::params::{Given, read_value};
use crate::state::State;
use crate::state::keyring::{Passphrase, SecretsProvider};
use crate::state::select::Names;
use crate::state::urn::Urn;

pub struct Session<'a> {
    pub loaded: Loaded,
    pub shelf: &'a Shelf,
    pub printer: Printer,
    pub choices: Vec<Choice>,
    /// Every choice, run on `base`.
    pub plan: Plan,
    pub show_secrets: bool,
    /// The state that was read, or a live stack's export with its secrets opened.
    base: State,
    may_reveal: bool,
    /// The user chose to go on with secrets closed.
    leave_closed: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        loaded: Loaded,
        shelf: &'a Shelf,
        printer: Printer,
        show_secrets: bool,
        may_reveal: bool,
    ) -> Result<Self> {
        let (base, plan) = (
            loaded.state.clone(),
            plan(&loaded.state, &[], &Options::default())?,
        );
        Ok(Self {
            loaded,
            shelf,
            printer,
            choices: Vec::new(),
            plan,
            show_secrets,
            base,
            may_reveal,
            leave_closed: false,
        })
    }

    /// The state with every choice made.
    pub fn current(&self) -> &State {
        &self.plan.after
    }

    pub fn print(&self, fill: impl FnOnce(&mut Doc)) {
        let mut doc = Doc::default();
        fill(&mut doc);
        self.printer.doc(&doc);
        self.printer
            .doc(&Doc(vec![crate::cli::output::doc::Block::Blank]));
    }

    pub fn complain(&self, error: &Error) {
        self.print(|doc| *doc = Report::of(&self.loaded.subject).describe(error));
    }

    pub fn begin(&self, recipe: Option<Recipe>) -> Choice {
        let recipe =
            recipe.map(|recipe| (recipe.clone(), self.shelf.argument(&recipe.name).to_owned()));
        Choice {
            recipe,
            number: self.choices.len() + 1,
            ..Choice::default()
        }
    }

    /// Targets for `urns` that also fit another stack. A URN may be from before an earlier choice renamed it.
    pub fn targets(&self, urns: &[String]) -> Vec<String> {
        let now: HashMap<_, _> = self
            .current()
            .with_pending()
            .map(|resource| (resource.serial, &resource.urn))
            .collect();
        let then: HashMap<&str, &Urn> = self
            .base
            .with_pending()
            .filter_map(|resource| Some((resource.urn.as_str(), *now.get(&resource.serial)?)))
            .collect();
        let names = Names::of(self.current());
        let mut seen = std::collections::HashSet::new();
        let present = urns.iter().map(|urn| {
            then.get(urn.as_str())
                .map_or_else(|| Urn::new(urn.as_str()), |urn| (*urn).clone())
        });
        present
            .filter(|urn| seen.insert(urn.clone()))
            .map(|urn| names.portable(&urn))
            .collect()
    }

    fn run(&self, state: &State, choices: &[Choice]) -> Result<Plan> {
        let recipes = choices
            .iter()
            .map(Choice::compile)
            .collect::<Result<Vec<_>>>()?;
        terminal::working("Planning", || {
            plan(
                state,
                &recipes,
                &Options {
                    show_secrets: self.show_secrets,
                    ..Options::default()
                },
            )
        })
    }

    /// What `choice` would change. If a secret is in the way, it is opened first. The outer error
    /// ends the session; the inner one only this choice.
    pub fn attempt(&mut self, choice: &Choice) -> Result<Result<Plan>> {
        let first = self.run(self.current(), std::slice::from_ref(choice));
        let is_blocked = first
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Secret);
        let is_hindered = first
            .as_ref()
            .is_ok_and(|plan| plan.closed_secrets > 0 && !self.leave_closed);
        if !(is_blocked || is_hindered) || self.base.keys.unlock().is_ok() {
            return Ok(first);
        }
        if matches!(self.base.keys.provider, SecretsProvider::Passphrase { .. }) {
            let ways = [
                "Enter the passphrase",
                if is_blocked {
                    "Leave this repair out"
                } else {
                    "Go on without looking inside them"
                },
            ];
            if prompt::select("Encrypted secrets are in the way", &ways, 0)? == 1 {
                self.leave_closed = true;
                return Ok(first);
            }
            self.unlock("")?;
        } else {
            match self.may_reveal.then(|| self.loaded.revealed()).flatten() {
                Some(Ok(revealed)) => self.rebase(revealed)?,
                Some(Err(error)) if is_blocked => return Ok(Err(error)),
                _ => return Ok(first),
            }
        }
        Ok(self.run(self.current(), std::slice::from_ref(choice)))
    }

    /// Asks for the passphrase until it is the right one.
    pub fn unlock(&mut self, why: &str) -> Result<()> {
        let mut question = format!("{why} Passphrase (hidden)");
        loop {
            let loaded = self.loaded.clone().with_passphrase(Passphrase::new(
                prompt::line(question.trim(), true)?.as_str(),
            ));
            if terminal::working("Deriving the key", || loaded.state.keys.unlock()).is_ok() {
                self.loaded = loaded;
                return self.rebase(self.loaded.state.clone());
            }
            question = "Wrong passphrase. Try again (Esc quits)".to_owned();
        }
    }

    fn rebase(&mut self, base: State) -> Result<()> {
        self.plan = self.run(&base, &self.choices)?;
        self.base = base;
        Ok(())
    }

    /// Adds `choice`, whose own plan is `trial`. Targets that make no difference are left out, so
    /// that the saved recipe also fits other stacks.
    pub fn accept(&mut self, mut choice: Choice, trial: &Plan) -> Result<()> {
        let wide = Choice {
            targets: Vec::new(),
            ..choice.clone()
        };
        let is_same = |plan: Plan| {
            plan.changes.len() == trial.changes.len()
                && plan.changed_resources() == trial.changed_resources()
        };
        if choice.recipe.is_some()
            && self
                .run(self.current(), std::slice::from_ref(&wide))
                .is_ok_and(is_same)
        {
            choice = wide;
        }
        choice.withhold_unseen(trial);
        self.choices.push(choice);
        self.rebase(self.base.clone())
    }

    pub fn take_back(&mut self) -> Result<()> {
        self.choices.pop();
        self.rebase(self.base.clone())
    }

    /// Asks for each parameter of the choice's recipe that has no value yet.
    pub fn fill(&self, choice: &mut Choice) -> Result<()> {
        let params = choice
            .recipe
            .iter()
            .flat_map(|(recipe, _)| recipe.params.clone())
            .collect::<Vec<_>>();
        let is_preset = !choice.values.is_empty();
        for param in params
            .iter()
            .filter(|param| !(is_preset && param.default.is_some()))
        {
            while !choice.values.contains_key(&param.name) {
                self.print(|doc| {
                    doc.say(
                        0,
                        format!(
                            "{} `@FILE` reads it from a file, as a secret.",
                            param.description
                        )
                        .trim(),
                    )
                });
                let typed = prompt::line(
                    &format!(
                        "{}{}",
                        param.name,
                        if param.default.is_some() {
                            " (optional)"
                        } else {
                            ""
                        }
                    ),
                    param.secret || param.hidden,
                )?;
                if typed.is_empty() && param.default.is_some() {
                    break;
                }
                match given(&typed, param.secret)
                    .and_then(|given| param.admit(&given.text).map(|()| given))
                {
                    Ok(given) => drop(choice.values.insert(param.name.clone(), given)),
                    Err(error) => self.complain(&Error::input(error.message())),
                }
            }
        }
        Ok(())
    }

    /// Shows what a choice would change, and its risk.
    pub fn show(&self, trial: &Plan, limit: Option<usize>) {
        self.print(|doc| {
            changes::list(doc, &trial.changes, limit);
            for run in &trial.runs {
                run.notes.iter().take(5).for_each(|note| doc.say(2, note));
                run.warnings
                    .iter()
                    .take(5)
                    .for_each(|warning| doc.labelled(2, Tone::Warn, "warning:", warning));
                doc.paragraphs(2, Tone::Warn, "risk:", &run.recipe.about.risk);
            }
            for finding in trial.verdict.introduced.iter().take(5) {
                doc.labelled(
                    2,
                    Tone::Bad,
                    &format!("brings {}:", finding.code),
                    &finding.message,
                );
            }
        });
    }
}

/// What was typed, or the content of the file after an `@`.
pub fn given(typed: &str, secret: bool) -> Result<Given> {
    match typed
        .strip_prefix('@')
        .map(Path::new)
        .filter(|path| path.is_file())
    {
        Some(path) => Ok(Given {
            text: read_value(path)?,
            secret: true,
        }),
        None => Ok(Given {
            text: typed.to_owned(),
            secret,
        }),
    }
}
