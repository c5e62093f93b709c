//! Having the providers judge an edit. It needs no program and no backend, so it serves a file too.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::asking::question::{AskScope, entry_of, is_managed};
use crate::asking::trial::EntryTrial;
use crate::check::codes;
use crate::check::cure::Proof;
use crate::diagnose::trial::judgement::{
    Edited, Judgement, Remark, RemarkCode, of_forgotten, of_guards, remark,
};
use crate::diagnose::trial::touched::{Touched, touched};
use crate::error::{Error, Result};
use crate::provider::launch::Site;
use crate::state::State;
use crate::state::graph::references::Link;
use crate::state::resource::{Resource, Serial};
use crate::state::urn::Urn;
use crate::words::at_most;
use crate::workflow::context::Context;
use crate::workflow::inspect::answers::Answers;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::plugins::site;
use crate::workflow::inspect::providers::Providers;

/// What the providers made of an edit.
#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Trial {
    /// How many entries a provider answered for.
    pub answered: usize,
    /// The worst first.
    pub remarks: Vec<Remark>,
    /// The least that holds for every entry.
    #[serde(skip)]
    pub proof: Proof,
}

pub struct TrialRequest<'a> {
    pub loaded: &'a Loaded,
    pub after: &'a State,
    pub project_folders: &'a [PathBuf],
    /// What leaves this state goes to another, where it is judged.
    pub gives_away: bool,
    /// These have no outputs before the refresh that follows the import.
    pub unfinished: &'a [Urn],
}

impl TrialRequest<'_> {
    pub fn run(&self, context: Context<'_>) -> Result<Trial> {
        let before = self.loaded.opened(context)?;
        let after = self.after.with_secrets_of(&self.loaded.state, &before);
        let mut all = touched(&before, &after);
        all.retain(|it| it.after.is_some() || !self.gives_away);
        let folders: Vec<&Path> = self.project_folders.iter().map(PathBuf::as_path).collect();
        let site = site(context, self.loaded, &folders);
        let (mut judgements, tried) = self.of_edited(context, &site, [&before, &after], &all)?;
        let mut answered = tried.len();
        let forgotten = all.iter().filter(|it| it.after.is_none());
        let forgotten: Vec<&Resource> = forgotten.filter_map(|it| it.before).collect();
        let (_, answers) = ask(context, &site, &before, &forgotten)?;
        let consulted = answers.by_serial();
        answered += consulted.len();
        for resource in forgotten.iter().filter(|it| has_own_object(it)) {
            judgements.push(match consulted.get(&resource.serial) {
                Some(consultation) => of_forgotten(consultation),
                None => unasked(resource, &answers),
            });
        }
        let guards = all.iter().filter_map(|it| {
            let (old, new) = it.before.zip(it.after)?;
            let trees = (old.open(&before.keys).ok()).zip(new.open(&after.keys).ok())?;
            of_guards(&new.urn, &trees.0, &trees.1, tried.get(&new.serial))
        });
        let proof = judgements.iter().map(|it| it.proof).min();
        let remarks = judgements.into_iter().flat_map(|it| it.remarks);
        let mut remarks: Vec<Remark> = remarks.chain(guards).collect();
        remarks.sort_by_key(|it| it.code);
        Ok(Trial {
            answered,
            remarks,
            proof: proof.unwrap_or_default(),
        })
    }

    fn of_edited(
        &self,
        context: Context<'_>,
        site: &Site,
        [before, after]: [&State; 2],
        all: &[Touched<'_>],
    ) -> Result<(Vec<Judgement>, HashMap<Serial, EntryTrial>)> {
        let edited = all.iter().filter_map(|it| Some((it.after?, it)));
        let edited: Vec<_> = edited.filter(|(new, _)| is_managed(new)).collect();
        let finished = edited.iter().map(|(new, _)| *new);
        let finished = finished.filter(|it| !self.unfinished.contains(&it.urn));
        let (providers, answers) = ask(context, site, after, &Vec::from_iter(finished))?;
        let earlier: HashMap<Serial, _> = edited
            .iter()
            .filter_map(|(new, it)| Some((new.serial, entry_of(before, it.before?)?)))
            .collect();
        let tried = providers.follow_up(context, &answers, |plugin, consultation| {
            let before = earlier.get(&consultation.question.serial);
            EntryTrial::of(plugin, consultation, before).ok()
        })?;
        let consulted = answers.by_serial();
        let judgements = edited.iter().map(|(new, it)| {
            match consulted.get(&new.serial).zip(tried.get(&new.serial)) {
                Some((consultation, trial)) => Edited {
                    consultation,
                    trial,
                    is_repointed: it.is_repointed,
                }
                .judgement(),
                None => unasked(new, &answers),
            }
        });
        Ok((judgements.collect(), tried))
    }
}

impl Trial {
    pub fn refuse_harm(&self) -> Result<()> {
        let harms = self.remarks.iter().filter(|it| it.code.is_harm());
        let names: Vec<String> = harms.map(|it| it.urn.name().to_owned()).collect();
        if names.is_empty() {
            return Ok(());
        }
        let names = at_most(5, names).join(", ");
        Err(Error::refused(format!("by the providers, the edit does harm to {names}; nothing was written"))
            .hint("`stackmend show STATE NAME --ask` has the cloud's values. If the program changes with the edit, try it with --rehearse in place of --ask."))
    }
}

fn ask(
    context: Context<'_>,
    site: &Site,
    state: &State,
    resources: &[&Resource],
) -> Result<(Providers, Answers)> {
    let scope = AskScope {
        named: resources.iter().map(|it| it.serial).collect(),
        ..AskScope::default()
    };
    let providers = Providers::of(state.clone(), &scope, site)?;
    providers.announce(context);
    let answers = providers.hold(context)?;
    Ok((providers, answers))
}

fn has_own_object(resource: &Resource) -> bool {
    is_managed(resource) || (resource.delete && resource.custom && !resource.is_provider())
}

fn unasked(resource: &Resource, answers: &Answers) -> Judgement {
    let provider = resource.link(Link::Provider);
    let cause = answers.verdicts.iter().find(|it| {
        if it.is(&codes::PROVIDER_UNAVAILABLE) {
            it.urn.as_ref() == provider.map(|link| &link.urn)
        } else {
            it.is(&codes::CANNOT_TELL) && it.urns.contains(&resource.urn)
        }
    });
    let cause = cause.map(|it| it.message.as_str()).unwrap_or_default();
    let message = format!("No provider has judged it. {cause}");
    Judgement {
        proof: Proof::Planned,
        remarks: vec![remark(
            RemarkCode::NotAsked,
            &resource.urn,
            message.trim_end().to_owned(),
        )],
    }
}
