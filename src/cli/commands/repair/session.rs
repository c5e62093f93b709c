//! The choices made so far, and trying one more.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::check::cure::Cure;
use crate::check::cure::Offer;
use crate::check::finding::Finding;
use crate::cli::output::doc::{Doc, Tone};
use crate::cli::output::printer::Printer;
use crate::cli::output::view::describe_error;
use crate::cli::output::{changes, dialect};
use crate::cli::prompt;
use crate::diagnose::advice::Planner;
use crate::diagnose::advice::Setting;
use crate::diagnose::advice::choice::Choice;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::{Options, Plan, plan};
use crate::recipe::emit::private_values;
use crate::workflow::inspect::source::setting;

use crate::recipe::params::{Param, ParamValue, read_value};
use crate::secrets::keyring::{Passphrase, SecretsProvider};
use crate::secrets::texts::SecretTexts;
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::secret_texts::secret_texts;
use crate::state::select::Names;
use crate::state::urn::Urn;
use crate::workflow::context::Context;
use crate::workflow::inspect::examine::Examiner;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::report::Subject;

/// How many resources with the same changes are listed before the rest are counted.
pub const SAMPLE: usize = 3;

const SST_PASSPHRASE: &str = "SST made the passphrase, and keeps it in the app's `home`. On AWS, it is \
                              the parameter `/sst/passphrase/APP/STAGE`.";

pub struct Session<'a> {
    pub context: Context<'a>,
    pub loaded: Loaded,
    pub examiner: &'a Examiner<'a>,
    pub printer: Printer,
    pub choices: Vec<Choice>,
    /// Every choice, run on `base`.
    pub plan: Plan,

    /// The state that was read, or a live stack's export with its secrets opened.
    base: State,
    may_reveal: bool,
    /// The user chose to go on with secrets closed.
    leave_closed: bool,
    /// The notes that were shown already.
    said: RefCell<HashSet<String>>,
}

impl<'a> Session<'a> {
    pub fn new(
        context: Context<'a>,
        loaded: Loaded,
        examiner: &'a Examiner<'a>,
        printer: Printer,
        may_reveal: bool,
    ) -> Result<Self> {
        Ok(Self {
            context,
            examiner,
            printer,
            choices: Vec::new(),
            plan: plan(&loaded.state, &[], &Options::default())?,
            base: loaded.state.clone(),
            loaded,
            may_reveal,
            leave_closed: false,
            said: RefCell::default(),
        })
    }

    pub fn subject(&self) -> Subject {
        Subject::of(&self.loaded.source)
    }

    /// The state with every choice made.
    pub fn current(&self) -> &State {
        &self.plan.after
    }

    pub fn secrets(&self) -> Arc<SecretTexts> {
        secret_texts(&[&self.base, self.current()])
    }

    /// Prints what `fill` says, with a blank line after it.
    pub fn print(&self, fill: impl FnOnce(&mut Doc)) {
        let mut doc = Doc::default();
        fill(&mut doc);
        if !doc.is_empty() {
            self.printer.doc(&doc);
            self.printer.blank_line();
        }
    }

    /// False if `note` was asked about before.
    pub fn is_news(&self, note: &str) -> bool {
        self.said.borrow_mut().insert(note.to_owned())
    }

    pub fn complain(&self, error: &Error) {
        self.print(|doc| *doc = describe_error(&self.subject(), error));
    }

    /// `choice` as the next one.
    pub fn begin(&self, choice: Choice) -> Choice {
        Choice {
            number: self.choices.len() + 1,
            ..choice
        }
    }

    /// Targets for `urns` that also fit another stack.
    pub fn targets(&self, urns: &[Urn]) -> Vec<String> {
        let names = Names::of(self.current());
        self.present_urns(urns)
            .iter()
            .map(|urn| names.portable(urn))
            .collect()
    }

    /// Whether `cure` would end `findings`, with the choices so far.
    pub fn works(&self, findings: &[Finding], cure: &Cure) -> bool {
        let cure = Cure {
            targets: self.present_urns(&cure.targets),
            ..cure.clone()
        };
        let setting = setting(&self.loaded.source, self.current(), &[]);
        Planner::new(setting, self.examiner.diagnoser.registry).works(
            &Vec::from_iter(findings.iter().map(Finding::verdict)),
            &cure,
        )
    }

    /// A URN may be from before an earlier choice renamed it.
    fn present_urns(&self, urns: &[Urn]) -> Vec<Urn> {
        let by_serial: HashMap<Serial, &Urn> = self
            .current()
            .with_pending()
            .map(|resource| (resource.serial, &resource.urn))
            .collect();
        let mut now_by_then: HashMap<&Urn, &Urn> = HashMap::new();
        for resource in self.base.with_pending() {
            now_by_then.extend(
                by_serial
                    .get(&resource.serial)
                    .map(|now| (&resource.urn, *now)),
            );
        }
        let mut seen = HashSet::new();
        let present = urns
            .iter()
            .map(|urn| now_by_then.get(urn).copied().unwrap_or(urn));
        present.filter(|urn| seen.insert(*urn)).cloned().collect()
    }

    fn run(&self, state: &State, choices: &[Choice]) -> Result<Plan> {
        let recipes = choices
            .iter()
            .map(Choice::compile)
            .collect::<Result<Vec<_>>>()?;
        self.context.with_spinner("Planning", || {
            plan(
                state,
                &recipes,
                &Options {
                    show_secrets: self.examiner.diagnoser.show_secrets,
                    ..Options::default()
                },
            )
        })
    }

    /// What `choice` would change. If a secret is in the way, it is opened first. The outer error
    /// ends the session; the inner one only this choice.
    pub fn attempt(&mut self, choice: &Choice) -> Result<Result<Plan>> {
        self.context.note_values(&private_values(&[choice.rule()]));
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
            let revealed = if self.may_reveal {
                self.loaded.revealed(self.context)
            } else {
                Ok(None)
            };
            match revealed {
                Ok(Some(revealed)) => self.rebase(revealed)?,
                Err(error) if is_blocked => return Ok(Err(error)),
                _ => return Ok(first),
            }
        }
        Ok(self.run(self.current(), std::slice::from_ref(choice)))
    }

    /// Asks for the passphrase until it is the right one.
    pub fn unlock(&mut self, why: &str) -> Result<()> {
        if dialect::sst_stage().is_some() {
            self.print(|doc| doc.say(0, SST_PASSPHRASE));
        }
        let mut question = format!("{why} Passphrase (hidden)");
        loop {
            let loaded = self.loaded.clone().with_passphrase(Passphrase::new(
                prompt::line(question.trim(), true)?.as_str(),
            ));
            if self
                .context
                .with_spinner("Deriving the key", || loaded.state.keys.unlock())
                .is_ok()
            {
                self.context.note_secrets(&loaded.state);
                self.loaded = loaded;
                return self.rebase(self.loaded.state.clone());
            }
            question = "Wrong passphrase. Try again (Esc goes back)".to_owned();
        }
    }

    fn rebase(&mut self, base: State) -> Result<()> {
        self.plan = self.run(&base, &self.choices)?;
        self.context.note_secrets(&self.plan.after);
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

    /// Asks for each parameter of the choice's recipe that has no value yet. Returns whether any got one.
    pub fn fill(&self, choice: &mut Choice) -> Result<bool> {
        let Some((recipe, _)) = &choice.recipe else {
            return Ok(false);
        };
        let known = choice.values.len();
        // A cure that brings values of its own means the defaults for the rest.
        let asks_for_optional = choice.values.is_empty();
        for param in &recipe.params {
            let takes = recipe
                .about
                .symptom
                .iter()
                .flat_map(|symptom| &symptom.takes);
            let is_from_preview = takes.into_iter().any(|(name, _)| *name == param.name);
            let is_wanted = param.default.is_none() || (asks_for_optional && !is_from_preview);
            if is_wanted
                && !choice.values.contains_key(&param.name)
                && let Some(value) = self.ask_for(param)?
            {
                choice.values.insert(param.name.clone(), value);
            }
        }
        Ok(choice.values.len() > known)
    }

    /// Asks until the value has the right form. `None` leaves an optional parameter at its default.
    fn ask_for(&self, param: &Param) -> Result<Option<ParamValue>> {
        let is_optional = param.default.is_some();
        let question = if is_optional {
            format!("{} (optional)", param.name)
        } else {
            param.name.clone()
        };
        let help = format!(
            "{} `@FILE` reads it from a file, as a secret.",
            param.description
        );
        loop {
            if self.is_news(&help) {
                self.print(|doc| doc.say(0, help.trim().to_owned()));
            }
            let typed = prompt::line(&question, param.secret || param.hidden)?;
            if typed.is_empty() && is_optional {
                return Ok(None);
            }
            match typed_value(&typed, param.secret)
                .and_then(|value| param.admit(&value.text).map(|()| value))
            {
                Ok(value) => return Ok(Some(value)),
                Err(error) => self.complain(&Error::input(error.message())),
            }
        }
    }

    /// The `apply` that makes the choices so far, if one can.
    pub fn offer(&self, output: Option<&Path>) -> Option<Offer> {
        let arguments = self.loaded.source.arguments();
        let setting = Setting {
            is_live: self.may_reveal && self.loaded.source.stack().is_some(),
            needs_output: false,
            ..setting(&self.loaded.source, &self.base, &arguments)
        };
        let offer = Planner::new(setting, self.examiner.diagnoser.registry)
            .choices("The same edit", &self.choices)?;
        Some(offer.writing_to(output))
    }

    /// Shows what a choice would change, and its risk.
    pub fn show(&self, trial: &Plan, limit: Option<usize>) {
        self.print(|doc| {
            changes::list(doc, &trial.changes, limit);
            for run in &trial.runs {
                for note in run
                    .notes
                    .iter()
                    .take(5)
                    .filter(|note| self.is_news(&note.to_string()))
                {
                    doc.say(2, note);
                }
                for warning in run.warnings.iter().take(5) {
                    doc.labelled(2, Tone::Warn, "warning:", warning);
                }
                if self.is_news(&format!("the risk of {}", run.name)) {
                    doc.paragraphs(2, Tone::Warn, "risk:", &run.about.risk);
                    if let Some(evidence) = run.about.evidence {
                        doc.labelled(
                            2,
                            Tone::Dim,
                            "evidence:",
                            format!("{}.", evidence.explanation()),
                        );
                    }
                }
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
pub fn typed_value(typed: &str, secret: bool) -> Result<ParamValue> {
    match typed
        .strip_prefix('@')
        .map(Path::new)
        .filter(|path| path.is_file())
    {
        Some(path) => Ok(ParamValue {
            text: read_value(path)?,
            secret: true,
        }),
        None => Ok(ParamValue {
            text: typed.to_owned(),
            secret,
        }),
    }
}
