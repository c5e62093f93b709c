//! From a cure to a command that is known to work on this state.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::aim::{Aimed, Aimer};
use super::choice::{Arguments, Choice};
use super::error_cures::{ErrorCures, open_choice};
use super::outlook::{Outlook, faults_of, untouched_symptom};
use super::setting::Setting;
use crate::check::codes;
use crate::check::cure::{Cure, Offer, Proof};
use crate::check::gate::verdict::breach;
use crate::check::remedy::MendPart;
use crate::check::remedy::Operation;
use crate::check::remedy::Remedy;
use crate::check::severity::Severity;
use crate::check::verdict::{Verdict, united};
use crate::parallel;
use crate::plan::engine::trial::{Trial, trial};
use crate::recipe::Recipe;
use crate::recipe::registry::Registry;
use crate::state::resource::Resource;
use crate::state::resource::Serial;
use crate::state::select::Names;
use crate::state::urn::Urn;
use crate::words::{count, non_empty};

/// An offer, and the resources that it changes.
#[derive(Clone)]
pub struct Planned {
    pub offer: Offer,
    pub touched: Vec<Urn>,
}

pub struct Planner<'a> {
    setting: Setting<'a>,
    registry: &'a Registry,
    aimer: Aimer<'a>,
    /// The state's own findings.
    faults: OnceCell<Vec<Verdict>>,
    by_serial: OnceCell<HashMap<Serial, &'a Urn>>,
}

impl<'a> Planner<'a> {
    pub fn new(setting: Setting<'a>, registry: &'a Registry) -> Self {
        Self {
            setting,
            registry,
            aimer: Aimer::new(setting.state),
            faults: OnceCell::new(),
            by_serial: OnceCell::new(),
        }
    }

    pub fn names(&self) -> &Names<'a> {
        &self.aimer.names
    }

    /// The command for one way to fix `findings`. Where other errors forbid the write, it fixes those too.
    pub fn cure(&self, verdicts: &[&Verdict], cure: &Cure) -> Option<Planned> {
        let mut planned = self.command_for(verdicts, cure)?;
        let is_of_state = |verdict: &&Verdict| {
            !verdict.is(&codes::RECIPE_APPLIES)
                && self
                    .faults()
                    .iter()
                    .any(|fault| fault.instances == verdict.instances)
        };
        let own = if verdicts.first().is_some_and(is_of_state) {
            Proof::Checked
        } else {
            Proof::Planned
        };
        planned.offer.proof = own.max(cure.proof);
        planned.offer.shows_summary |= cure.is_last_resort;
        Some(planned)
    }

    /// The resources in which the state's own check found `finding`, and those that its first cure is for.
    pub fn struck_by(&self, verdict: &Verdict) -> Vec<Urn> {
        let by_serial = self.by_serial.get_or_init(|| {
            self.setting
                .state
                .with_pending()
                .map(|it| (it.serial, &it.urn))
                .collect()
        });
        let found = verdict
            .instances
            .iter()
            .filter_map(|instance| by_serial.get(&instance.serial?).copied());
        found
            .chain(
                verdict
                    .cures
                    .first()
                    .into_iter()
                    .flat_map(|cure| &cure.targets),
            )
            .cloned()
            .collect()
    }

    fn command_for(&self, verdicts: &[&Verdict], cure: &Cure) -> Option<Planned> {
        let Aimed { choice, trial } = self.aim(verdicts.first()?, cure)?;
        let summary = match (&choice.recipe, non_empty(&cure.label)) {
            (_, Some(label)) => label.to_owned(),
            (Some((recipe, _)), None) => recipe.summary().to_owned(),
            (None, None) => choice
                .steps
                .iter()
                .map(Operation::inline)
                .collect::<Vec<_>>()
                .join(", "),
        };
        let outlook = self.judge_with_gate(&choice, &trial, verdicts)?;
        if self.can_be_written(&outlook) {
            let mut planned = self.planned(summary, &[choice], &trial, &outlook);
            if let Some(key) = verdicts
                .first()
                .and_then(|first| untouched_symptom(first, self.setting.state, &trial))
            {
                planned.offer.summary +=
                    &format!(". It changes other values, and leaves `{key}` as it is");
                planned.offer.shows_summary = true;
            }
            return Some(planned);
        }
        if verdicts.iter().any(|verdict| {
            self.errors()
                .any(|error| error.instances == verdict.instances)
        }) {
            return self.all_errors(Some((verdicts.first()?, cure)));
        }
        self.with_errors_mended(summary, vec![choice], verdicts)
    }

    /// Whether `cure` ends `findings` and brings nothing worse, whatever else is wrong with the state.
    pub fn works(&self, verdicts: &[&Verdict], cure: &Cure) -> bool {
        let aimed = verdicts.first().and_then(|first| self.aim(first, cure));
        aimed.is_some_and(|it| {
            self.judge_with_gate(&it.choice, &it.trial, verdicts)
                .is_some()
        })
    }

    /// The command for edits that answer no finding.
    pub fn choices(&self, summary: &str, choices: &[Choice]) -> Option<Offer> {
        let trial = self.try_all(choices)?;
        let outlook = self.judge_with_gate(choices.last()?, &trial, &[])?;
        self.can_be_written(&outlook).then(|| {
            self.planned(summary.to_owned(), choices, &trial, &outlook)
                .offer
        })
    }

    /// A stand-in for the user's value says nothing of what the gate will find.
    fn judge_with_gate(
        &self,
        choice: &Choice,
        trial: &Trial,
        verdicts: &[&Verdict],
    ) -> Option<Outlook> {
        let (before, has_stand_in) = (self.setting.state, !choice.needs.is_empty());
        let (outlook, passes) = parallel::both(
            || self.judge(trial, verdicts),
            || has_stand_in || breach(before, &trial.after).is_none(),
        );
        outlook.filter(|_| passes)
    }

    /// One command that leaves no error. `decided` is one of them with the way to take for it.
    pub fn all_errors(&self, decided: Option<(&Verdict, &Cure)>) -> Option<Planned> {
        let (choices, explanation) = self.error_cures().for_all(decided)?;
        let trial = self.try_all(&choices)?;
        let outlook = self
            .judge(&trial, &[])
            .filter(|outlook| !outlook.has_errors)?;
        let errors = count(self.errors().count(), "error");
        let summary = match decided.and_then(|(_, cure)| non_empty(&cure.label)) {
            Some(label) => format!(
                "{label}. The command settles the {errors} together, since no write may leave \
                 one{explanation}"
            ),
            None => format!("Fix the {errors} together{explanation}"),
        };
        let mut planned = self.planned(summary, &choices, &trial, &outlook);
        planned.offer.shows_summary = true;
        planned.offer.proof = Proof::Checked;
        Some(planned)
    }

    fn with_errors_mended(
        &self,
        summary: String,
        own: Vec<Choice>,
        verdicts: &[&Verdict],
    ) -> Option<Planned> {
        let (mut choices, explanation) = self.error_cures().for_all(None)?;
        let first = choices.len() + 1;
        choices.extend(
            own.into_iter()
                .zip(first..)
                .map(|(choice, number)| Choice { number, ..choice }),
        );
        let trial = self.try_all(&choices)?;
        let outlook = self
            .judge(&trial, verdicts)
            .filter(|outlook| !outlook.has_errors)?;
        let summary = format!(
            "{summary}. The command first fixes the state's errors, since no write may leave \
             one{explanation}"
        );
        let mut planned = self.planned(summary, &choices, &trial, &outlook);
        planned.offer.shows_summary = true;
        Some(planned)
    }

    fn faults(&self) -> &[Verdict] {
        self.faults.get_or_init(|| faults_of(self.setting.state))
    }

    pub fn errors(&self) -> impl Iterator<Item = &Verdict> {
        self.faults()
            .iter()
            .filter(|verdict| verdict.severity == Severity::Error)
    }

    fn error_cures(&self) -> ErrorCures<'_> {
        ErrorCures {
            errors: self.errors().collect(),
            aimer: &self.aimer,
            registry: self.registry,
        }
    }

    fn aim(&self, verdict: &Verdict, cure: &Cure) -> Option<Aimed> {
        let choice = open_choice(cure, self.registry)?;
        let Some(part) = integrity_part(verdict, cure) else {
            return self.aimer.aim(choice, &cure.targets, None);
        };
        let narrow = Choice {
            steps: vec![Operation::Mend(part)],
            ..Choice::default()
        };
        let is_stack_wide = verdict.is(&codes::OUT_OF_ORDER) || verdict.is(&codes::BAD_MAGIC);
        let urns = united(verdict.urns.clone(), &self.struck_by(verdict));
        self.aimer.aim(
            narrow,
            if is_stack_wide { &[] } else { &urns },
            Some(choice),
        )
    }

    fn try_all(&self, choices: &[Choice]) -> Option<Trial> {
        let recipes: Vec<Recipe> = choices
            .iter()
            .map(|choice| choice.compile().ok())
            .collect::<Option<_>>()?;
        trial(self.setting.state, &recipes, None).filter(|trial| trial.changes > 0)
    }

    fn judge(&self, trial: &Trial, verdicts: &[&Verdict]) -> Option<Outlook> {
        Outlook::of(trial, verdicts, || self.faults())
    }

    fn can_be_written(&self, outlook: &Outlook) -> bool {
        !outlook.has_errors || !(self.setting.is_live || outlook.has_pending_create)
    }

    fn planned(
        &self,
        mut summary: String,
        choices: &[Choice],
        trial: &Trial,
        outlook: &Outlook,
    ) -> Planned {
        let Setting {
            state,
            arguments,
            is_live,
            preview_arguments,
            ..
        } = self.setting;
        let Arguments {
            args: edits,
            mut needs,
        } = Arguments::of(choices);
        let mut args = match choices {
            [only] if !only.rules.is_empty() && !preview_arguments.is_empty() => {
                needs.clear();
                [&["refactor".to_owned()], arguments, preview_arguments].concat()
            }
            _ => [&["apply".to_owned()], arguments, &edits].concat(),
        };
        args.extend(self.setting.output_arguments());
        if outlook.has_errors {
            args.push("--force".to_owned());
            summary += ". `--force` lets the other errors stay, so fix those before the import";
        }
        let is_hindered = !is_live && (!trial.blocked.is_empty() || trial.changes == 0);
        if is_hindered {
            summary += ". It must look inside a secret, so ";
            summary += &state
                .keys
                .opener()
                .advice("use a `--show-secrets` export")
                .to_string();
        }
        let is_touched = |it: &&Resource| {
            trial.changed.contains(&it.serial) || trial.blocked.contains(&it.serial)
        };
        Planned {
            offer: Offer {
                summary,
                args,
                needs,
                is_planned: true,
                shows_summary: outlook.has_errors || is_hindered,
                ..Offer::default()
            },
            touched: state
                .with_pending()
                .filter(is_touched)
                .map(|resource| resource.urn.clone())
                .collect(),
        }
    }
}

/// The part of `fix-integrity` that is for this finding.
fn integrity_part(verdict: &Verdict, cure: &Cure) -> Option<MendPart> {
    let parts = [
        (&codes::DUPLICATE_URN, MendPart::Duplicates),
        (&codes::MISSING_PARENT, MendPart::References),
        (&codes::MISSING_DEPENDENCY, MendPart::References),
        (&codes::OUT_OF_ORDER, MendPart::Order),
        (&codes::BAD_MAGIC, MendPart::Magic),
    ];
    let (_, part) = parts.into_iter().find(|(code, _)| verdict.is(code))?;
    (cure.remedy == Remedy::Recipe("fix-integrity".to_owned())).then_some(part)
}
