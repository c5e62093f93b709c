//! What the providers answered, and the `reread` that it makes possible.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::asking::consult::{Consultation, Restraint};
use crate::asking::provider::DiffResult;
use crate::check::cure::{Offer, Proof};
use crate::check::verdict::Verdict;
use crate::diagnose::advice::Setting;
use crate::diagnose::answers::sentences::deed;
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::plan::Plan;
use crate::plan::reread::{Replacement, plan_reread};
use crate::state::State;
use crate::state::resource::Serial;
use crate::state::select::Names;
use crate::state::urn::Urn;
use crate::words::count;

pub struct Answers {
    pub consulted: Vec<Consultation>,
    pub verdicts: Vec<Verdict>,
    pub tally: AskTally,
    /// The providers that may not look in the stack's own account.
    pub suspect: Vec<Urn>,
}

/// How much was asked.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct AskTally {
    pub programs: Vec<String>,
    /// The resources for which a provider answered.
    pub resources: usize,
    /// Of those, the ones whose object was read from the cloud.
    pub read: usize,
}

impl AskTally {
    pub fn sentence(&self) -> String {
        format!(
            "The providers answered for {}, and read {} from the cloud",
            count(self.resources, "resource"),
            self.read
        )
    }
}

impl Answers {
    pub fn by_serial(&self) -> HashMap<Serial, &Consultation> {
        let all = self.consulted.iter();
        all.map(|it| (it.question.serial, it)).collect()
    }

    pub fn refuse_other_account(&self) -> Result<()> {
        let Some(provider) = self.suspect.first() else {
            return Ok(());
        };
        let message = format!(
            "the provider `{}` misses objects of the stack, or finds namesakes in their place, so it may look in another account",
            provider.name()
        );
        Err(Error::refused(message).hint("Check whom you are logged in as, and where the provider points. `stackmend check STATE --ask` names the objects."))
    }

    /// Those that have a cure which the gate lets through.
    pub fn curable(&self, state: &State) -> Vec<&Consultation> {
        let passes = |some: &[&Consultation]| {
            plan_of(state, some).is_ok_and(|plan| plan.verdict.refuse_breach().is_ok())
        };
        let mut curable: Vec<&Consultation> = self
            .consulted
            .iter()
            .filter(|it| it.cure().is_some())
            .collect();
        if !curable.is_empty() && !passes(&curable) {
            curable.retain(|it| passes(&[it]));
        }
        curable
    }

    /// The command for each of `curable`, and the one for them all. `is_of_all` says that this needs no target to find them.
    pub fn rereads(
        &self,
        curable: &[&Consultation],
        setting: Setting<'_>,
        is_of_all: bool,
    ) -> (HashMap<Urn, Offer>, Option<Offer>) {
        let names = Names::of(setting.state);
        let offer = |some: &[&Consultation], has_targets: bool| {
            let targets = some.iter().filter(|_| has_targets);
            let targets: Vec<&Urn> = targets.map(|it| &it.stored().urn).collect();
            let proof = some.iter().map(|it| it.proof()).min().unwrap_or_default();
            reread_offer(setting, &names, &targets, some.len(), proof)
        };
        let is_narrowed = |it: &Consultation| {
            it.restraint == Some(Restraint::PreviewDisagrees)
                || it.stored().facts().manages_anything()
        };
        let has_targets = !is_of_all || self.consulted.iter().any(is_narrowed);
        let each = curable
            .iter()
            .map(|it| (it.stored().urn.clone(), offer(&[it], true)));
        (
            each.collect(),
            (curable.len() > 1).then(|| offer(curable, has_targets)),
        )
    }
}

/// The `reread` that cures this many `resources`. With no `targets` it finds them by itself.
pub fn reread_offer(
    setting: Setting<'_>,
    names: &Names<'_>,
    targets: &[&Urn],
    resources: usize,
    proof: Proof,
) -> Offer {
    let mut args = [&["reread".to_owned()], setting.arguments].concat();
    for urn in targets {
        let target = names.unique(urn).unwrap_or(urn.as_str());
        args.extend(["-t".to_owned(), target.to_owned()]);
    }
    if targets
        .iter()
        .any(|urn| Facts::of_type(urn.type_token()).manages_anything())
    {
        args.push("--run-stored-code".to_owned());
    }
    args.extend(setting.output_arguments());
    Offer {
        summary: format!(
            "Take the outputs of {} anew from the provider",
            count(resources, "resource")
        ),
        args,
        proof,
        is_planned: true,
        ..Offer::default()
    }
}

/// The plan that writes what was read for `consulted`.
pub fn plan_of(state: &State, consulted: &[&Consultation]) -> Result<Plan> {
    plan_reread(
        state,
        &consulted
            .iter()
            .filter_map(|it| replacement(it))
            .collect::<Vec<_>>(),
    )
}

fn replacement(consultation: &Consultation) -> Option<Replacement> {
    let anew = consultation.cure()?;
    let label = anew.entry.urn.label();
    let listed = |keys: &[&str]| {
        keys.iter()
            .map(|key| format!("`{key}`"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (mut notes, mut warnings) = (Vec::new(), Vec::new());
    if anew.diff != DiffResult::Takes {
        warnings.push(format!(
            "The cloud's {label} is not what its stored inputs say. `up` would then {}.",
            deed(&anew.diff)
        ));
    }
    let filled = consultation.filled_from_inputs();
    if !filled.is_empty() && consultation.question.declared.is_none() {
        warnings.push(format!("No cloud holds {label}, so {} is taken from its stored input. If the input is what was edited, do not write this.", listed(&filled)));
    }
    if !consultation.is_read() && !anew.entry.has_no_cloud() {
        notes.push(format!(
            "{label} could not be read from the cloud, so its stored values are only converted."
        ));
    }
    let secrets = consultation.generated_secrets();
    if consultation.is_read() && !secrets.is_empty() {
        notes.push(format!(
            "{label} keeps its stored {}: a generated secret is never replaced.",
            listed(&secrets)
        ));
    }
    let entry = anew.entry.clone();
    Some(Replacement {
        serial: consultation.question.serial,
        id: entry.id,
        inputs: entry.inputs,
        outputs: entry.outputs,
        notes,
        warnings,
    })
}
