//! Making a state follow a refactored program, from that program's preview.

use crate::adoption::program::creates;
use crate::adoption::real_names::RealNames;
use crate::asking::provider::DiffResult;
use crate::asking::question::{AskScope, entry_of};
use crate::check::cure::Proof;
use crate::diagnose::answers::sentences::deed;
use crate::diagnose::answers::sentences::of_diff;
use crate::provider::launch::Site;
use crate::runs::step::StepOp;
use crate::state::State;
use crate::state::resource::Resource;
use crate::words::count;
use crate::workflow::inspect::providers::Providers;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::check::remedy::Operation;
use crate::check::remedy::RuleDraft;
use crate::error::{Error, Result};
use crate::interrupt::check_interrupted;
use crate::json::Json;
use crate::pairing::{Mapping, Pair, refuse_other_state};
use crate::plan::{Options, plan};
use crate::recipe::Recipe;
use crate::runs::preview::Preview;
use crate::state::urn::Urn;
use crate::words::at_most;
use crate::workflow::context::Context;
use crate::workflow::inspect::evidence::read_preview;
use crate::workflow::inspect::load::Loaded;
use crate::workflow::write::prove::{preview_after, run_preview};

pub struct RefactorRequest<'a> {
    /// `None` to run the preview.
    pub preview: Option<&'a Path>,
    /// The user's own pairs, each `OLD=NEW`.
    pub given: &'a [String],
    /// Ask about each ambiguous resource.
    pub asks: bool,
}

impl RefactorRequest<'_> {
    pub fn mapping(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        preview: &Preview,
    ) -> Result<Mapping> {
        preview.must_be_of(&loaded.state)?;
        if preview.is_void() {
            let error = Error::refused("the preview failed before it showed any change")
                .with_details(at_most(5, preview.errors.clone()));
            return Err(error.hint("`stackmend check STATE --preview FILE` explains its errors."));
        }
        refuse_other_state(preview, &loaded.state)?;

        let mut given = self.given.to_vec();
        let mut asked = HashSet::new();
        loop {
            let mapping = context.with_spinner("Pairing", || {
                Mapping::of(preview, Some(&loaded.state), &given)
            })?;
            let open = mapping
                .ambiguous
                .iter()
                .find(|ambiguity| self.asks && asked.insert(ambiguity.old.clone()));
            let Some(ambiguity) = open else {
                return Ok(mapping);
            };
            let mut answers: Vec<String> = ambiguity.candidates.iter().map(Urn::label).collect();
            answers.push("None of these, or I do not know".to_owned());
            let picked = context.console.choose(
                &format!("What has {} become?", ambiguity.old.label()),
                &answers,
                answers.len() - 1,
            )?;
            given.extend(
                ambiguity
                    .candidates
                    .get(picked)
                    .map(|new| format!("{}={new}", ambiguity.old)),
            );
        }
    }

    /// Has each pair's provider read its object, and say what a preview would do after the edit. A pair
    /// that would be replaced is refused, unless it is the user's own. One whose entry does not serve its new type becomes a conversion.
    pub fn confirm(
        &self,
        context: Context<'_>,
        loaded: &Loaded,
        preview: &Preview,
        mapping: &mut Mapping,
        site: &Site,
    ) -> Result<()> {
        let mut unfit = Vec::new();
        loop {
            let found = ask_about_pairs(context, loaded, preview, mapping, site)?;
            if found.is_empty() {
                return Ok(());
            }
            unfit.extend(found);
            let chosen = mapping
                .pairs
                .iter()
                .filter(|it| it.is_given())
                .map(|it| (&it.old, &it.new));
            let crossing = mapping
                .conversions
                .iter()
                .filter(|it| !unfit.contains(it))
                .map(|(old, new)| (old, new));
            let given: Vec<String> = chosen
                .chain(crossing)
                .map(|(old, new)| format!("{old}={new}"))
                .collect();
            *mapping = Mapping::converting(preview, Some(&loaded.state), &given, &unfit)?;
        }
    }

    pub fn preview(&self, context: Context<'_>, loaded: &Loaded) -> Result<Preview> {
        let stack = loaded.source.stack();
        let preview = match (self.preview, stack) {
            (Some(path), _) => return read_preview(path),
            (None, Some(stack)) => run_preview(context, stack)?,
            (None, None) => {
                return Err(Error::input("--run-preview needs a live stack").hint(
                    "Use `--stack NAME`; or run `pulumi preview --json > preview.json`, and pass \
                     `--preview preview.json`.",
                ));
            }
        };
        let Some(stack) = stack.filter(|_| preview.met_protect()) else {
            return Ok(preview);
        };
        // `protect` cuts a preview short, so a copy without it shows the whole change.
        let unprotect = RuleDraft::of_steps(vec![Operation::remove("$.protect".to_owned())])
            .matching(&Json::object([("where", "@.protect == true".into())]))
            .compile()?;
        match preview_after(
            context,
            stack,
            &plan(&loaded.state, &[unprotect], &Options::default())?,
        ) {
            Ok(whole) if !whole.is_void() => Ok(whole),
            _ => check_interrupted().map(|()| preview),
        }
    }
}

/// From files alone, an entry gets no other kind of type.
pub fn refuse_other_kinds(mapping: &Mapping) -> Result<()> {
    let mut pairs = mapping.pairs.iter();
    let Some(pair) = pairs.find(|pair| pair.changes_kind) else {
        return Ok(());
    };
    Err(Error::refused(format!(
        "{} and {} are two kinds of object, and no provider has read the one as the other",
        pair.old.label(),
        pair.new.label()
    ))
    .hint("If they are one object, `--ask` has the provider read it under the new type. From files alone, the recipe `change-type` takes your word."))
}

/// The mapping's recipe; none if there is nothing to do.
pub fn recipes(mapping: &Mapping) -> Result<Vec<Recipe>> {
    if mapping.rules.is_empty() {
        return Ok(Vec::new());
    }
    Ok(vec![mapping.recipe("refactor").compile()?])
}

/// Returns the pairs of two types whose entry the provider cannot read under the new one.
fn ask_about_pairs(
    context: Context<'_>,
    loaded: &Loaded,
    preview: &Preview,
    mapping: &mut Mapping,
    site: &Site,
) -> Result<Vec<(Urn, Urn)>> {
    let opened = loaded.opened(context)?;
    let after = plan(&opened, &recipes(mapping)?, &Options::default())?.after;
    let preview = &with_real_names(preview, &after);
    let mut paired: HashSet<&Urn> = mapping.pairs.iter().map(|pair| &pair.new).collect();
    paired.extend(mapping.repointed.iter().map(|it| &it.urn));
    // What the program only looks up has no diff.
    for step in preview.steps.iter().filter(|it| it.op == StepOp::Read) {
        paired.remove(&step.urn);
    }
    let named = after
        .resources
        .iter()
        .filter(|it| paired.contains(&it.urn))
        .map(|it| it.serial)
        .collect();
    let providers = Providers::of(
        after,
        &AskScope {
            named,
            takes_all: false,
            preview: Some(preview),
        },
        site,
    )?;
    providers.announce(context);
    let answers = providers.hold(context)?;
    answers.refuse_other_account()?;
    let read = answers.consulted.iter().filter(|it| it.is_read());
    let read: HashSet<&Urn> = read.map(|it| &it.stored().urn).collect();
    let diffs = providers.foresee(context)?;
    let is_unfit = |pair: &&Pair| {
        let is_rejected = matches!(diffs.get(&pair.new), Some(Ok(diff)) if diff.rejects());
        (pair.changes_kind && !read.contains(&pair.new))
            || (is_rejected && pair.old.type_token() != pair.new.type_token())
    };
    let unfit: Vec<(Urn, Urn)> = mapping
        .pairs
        .iter()
        .filter(is_unfit)
        .map(|it| (it.old.clone(), it.new.clone()))
        .collect();
    if unfit.is_empty() {
        weigh(mapping, &diffs)?;
    }
    Ok(unfit)
}

/// `diffs` has what a preview would do with each entry, or why that is not known.
fn weigh(mapping: &mut Mapping, diffs: &HashMap<Urn, Result<DiffResult, String>>) -> Result<()> {
    let mut refused = Vec::new();
    for pair in &mut mapping.pairs {
        let names = format!("{} as {}", pair.old.label(), pair.new.label());
        match diffs.get(&pair.new) {
            None => {}
            Some(Err(why)) => mapping
                .cautions
                .push(format!("{names} is not confirmed. {why}")),
            Some(Ok(diff)) if !diff.rejects() && !diff.replaces() => {
                pair.proof = Some(Proof::Provider);
                pair.reason += &if *diff == DiffResult::Takes {
                    "; the provider agrees".to_owned()
                } else {
                    format!("; the provider would {}", deed(diff))
                };
            }
            Some(Ok(diff)) if pair.is_given() => {
                mapping.cautions.push(format!("{names}: {}", of_diff(diff)))
            }
            Some(Ok(diff)) => refused.push(format!("{names}: {}", of_diff(diff))),
        }
    }
    if refused.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!("the provider does not confirm {}", count(refused.len(), "pair")))
            .with_details(at_most(10, refused))
            .hint("Make the program describe the object that is there. To pair them all the same, give `--map OLD=NEW`."))
}

/// The preview made a name up for each moved resource that has none in the program, and passed it on to others.
fn with_real_names(preview: &Preview, after: &State) -> Preview {
    let stored: HashMap<&Urn, &Resource> = after.resources.iter().map(|it| (&it.urn, it)).collect();
    let mut names = RealNames::default();
    for wanted in creates(preview) {
        if let Some(entry) = stored.get(&wanted.urn).and_then(|it| entry_of(after, it)) {
            names.note(&wanted, &entry.inputs);
        }
    }
    let mut preview = preview.clone();
    for step in &mut preview.steps {
        names.put_into(&mut step.new);
    }
    preview
}
