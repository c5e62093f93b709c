//! Taking resources' outputs anew from their providers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::asking::anew::Existence;
use crate::asking::consult::Consultation;
use crate::asking::lossless;
use crate::asking::provider::DiffResult;
use crate::asking::question::AskScope;
use crate::check::codes;
use crate::check::cure::Proof;
use crate::check::finding::Finding;
use crate::check::verdict::Verdict;
use crate::check::wording::Wording;
use crate::diagnose::answers::sentences::whereabouts;
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::plan::engine::selection::Selected;
use crate::provider::choice::PluginChoice;
use crate::provider::launch::Site;
use crate::recipe::emit::RecipeDraft;
use crate::state::select::Selection;
use crate::state::urn::{Urn, provided_package};
use crate::store::create_new;
use crate::words::{at_most, count};
use crate::workflow::context::Context;
use crate::workflow::inspect::answers::{Answers, AskTally, plan_of};
use crate::workflow::inspect::load::Loaded;
use crate::workflow::inspect::plugins::site;
use crate::workflow::inspect::providers::Providers;
use crate::workflow::warning::Warning;
use crate::workflow::write::destination::Destination;

pub struct RereadRequest<'a> {
    /// With no condition, all that is wrong is put right.
    pub selection: &'a Selection,
    pub project_folders: &'a [&'a Path],
    pub output: Option<&'a Path>,
    pub save_recipe: Option<&'a Path>,
    /// The version that reads, in place of the state's.
    pub choice: Option<&'a PluginChoice>,
}

/// What `reread` has to say besides its edit.
#[derive(Default, Serialize)]
pub struct RereadReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<AskTally>,
    /// The least that holds for every resource that changes.
    #[serde(skip)]
    pub proof: Option<Proof>,
    /// What the providers found, and this does not cure.
    #[serde(skip)]
    pub left: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_recipe: Option<PathBuf>,
    #[serde(skip)]
    pub of_recipe: Vec<Warning>,
}

impl RereadRequest<'_> {
    pub fn plan(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        report: &mut RereadReport,
    ) -> Result<Plan> {
        // Refuses now what would otherwise be refused after the work.
        Destination::new(context, loaded, self.output)?;
        let state = if self.output.is_none() {
            loaded.opened(context)?
        } else {
            loaded.state.clone()
        };
        let selected = Selected::of(&state, self.selection)?;
        let named = state
            .resources
            .iter()
            .filter(|it| !self.selection.is_empty() && selected.has(it));
        let scope = AskScope {
            named: named.map(|it| it.serial).collect(),
            takes_all: self.selection.is_empty(),
            preview: None,
        };
        let site = Site {
            choice: self.choice.cloned(),
            ..site(context, loaded, self.project_folders)
        };
        let providers = Providers::of(state, &scope, &site)?;
        self.refuse_idle_choice(&providers)?;
        if providers.parties.is_empty() && !scope.takes_all {
            return Err(Error::refused("no provider manages what was selected")
                .hint("Choose a cloud resource. A component, a provider and a resource that was only looked up have nothing to read."));
        }
        providers.announce(context);
        let answers = providers.hold(context)?;
        report.asked = Some(answers.tally.clone());
        let arguments = loaded.source.arguments();
        let findings = worded(&answers, &arguments, &site.runtime);
        let taken = if scope.takes_all {
            answers.curable(&providers.state)
        } else {
            each_named(&answers, &findings)?
        };
        let is_taken = |verdict: &Verdict| {
            taken
                .iter()
                .any(|it| verdict.urn.as_ref() == Some(&it.stored().urn))
        };
        let left: Vec<&Finding> = findings
            .iter()
            .filter(|it| !is_taken(it.verdict()))
            .collect();
        if scope.takes_all && taken.is_empty() && left.iter().any(|it| !it.is(&codes::REAL_CHANGE))
        {
            return Err(refusal("nothing that was found can be put right", &left));
        }
        report.left = left.into_iter().cloned().collect();
        report.proof = taken.iter().map(|it| it.proof()).min();
        let plan = plan_of(&providers.state, &taken)?;
        if let Some(path) = self.save_recipe.filter(|_| !plan.changes.is_empty()) {
            save(path, &taken, report)?;
        }
        Ok(plan)
    }

    fn refuse_idle_choice(&self, providers: &Providers) -> Result<()> {
        let mut providers = providers.parties.iter().map(|(case, _)| &case.provider);
        match self.choice {
            Some(choice)
                if !providers
                    .any(|it| provided_package(&it.type_token) == Some(&choice.package)) =>
            {
                Err(Error::input(format!(
                    "nothing that is to be read is of the package `{}`",
                    choice.package
                ))
                .hint("`stackmend list STATE --type 'pulumi:providers:*'` shows the packages."))
            }
            _ => Ok(()),
        }
    }
}

fn worded(answers: &Answers, arguments: &[String], runtime: &str) -> Vec<Finding> {
    let mut wording = Wording {
        arguments,
        runtime,
        ..Wording::default()
    };
    wording.looked_at.providers = true;
    answers
        .verdicts
        .iter()
        .map(|it| Finding::untried(it, &wording))
        .collect()
}

/// All that was named is put right, or nothing. An entry that is sound stays byte for byte.
fn each_named<'a>(answers: &'a Answers, findings: &[Finding]) -> Result<Vec<&'a Consultation>> {
    let is_settled = |it: &Consultation| {
        let is_right = match it.existence {
            Existence::Echoed => it.diff == DiffResult::Takes,
            _ => {
                it.anew.is_some()
                    && it.faults.is_empty()
                    && !it.diff.rejects()
                    && !it.diff.replaces()
            }
        };
        is_right || it.cure().is_some()
    };
    let settled: HashSet<&str> = answers
        .consulted
        .iter()
        .filter(|it| is_settled(it))
        .map(|it| it.stored().urn.as_str())
        .collect();
    let obstacles: Vec<&Finding> = findings
        .iter()
        .filter(|it| it.urn.as_deref().is_none_or(|urn| !settled.contains(urn)))
        .collect();
    if !obstacles.is_empty() {
        return Err(refusal("it cannot be read anew", &obstacles));
    }
    if let Some(unread) = answers.consulted.iter().find(|it| !is_settled(it)) {
        let message = format!("{} cannot be read anew", unread.stored().urn.label());
        return Err(Error::refused(message)
            .with_details([whereabouts(&unread.existence)])
            .hint("The provider takes the entry as it is, so it needs no edit."));
    }
    let consulted = answers.consulted.iter();
    Ok(consulted.filter(|it| it.cure().is_some()).collect())
}

fn refusal(message: &str, obstacles: &[&Finding]) -> Error {
    let line = |finding: &&Finding| {
        format!(
            "{}: {}",
            Urn::new(finding.urn.as_deref().unwrap_or_default()).label(),
            finding.message
        )
    };
    let hint = obstacles.first().map(|first| first.hint.clone());
    Error::refused(message)
        .with_details(at_most(10, obstacles.iter().map(line)))
        .hint_if(hint)
}

fn save(path: &Path, taken: &[&Consultation], report: &mut RereadReport) -> Result<()> {
    let (rules, beyond) = lossless::rules(taken);
    let advice = "Run `stackmend reread` on each stack.";
    if rules.is_empty() {
        report.of_recipe.push(Warning::RecipeFallsShort(format!("No recipe was saved: these values are this stack's own, and no conversion gives them. {advice}")));
        return Ok(());
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    create_new(
        path,
        &RecipeDraft {
            name: &name,
            summary: "Convert stored values to what their provider takes",
            rules: &rules,
        }
        .text(),
    )?;
    report.saved_recipe = Some(path.to_owned());
    if !beyond.is_empty() {
        let lack = format!(
            "The recipe has only the conversions, and not the values that were read for {}. {advice}",
            count(beyond.len(), "resource")
        );
        report.of_recipe.push(Warning::RecipeFallsShort(lack));
    }
    Ok(())
}
