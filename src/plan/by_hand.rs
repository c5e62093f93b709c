//! One resource as a text to edit, and the plan that makes it what the edited text says.

use std::collections::{BTreeSet, HashMap};

use super::engine::chosen::{Chosen, Serials};
use super::engine::runner::Runner;
use super::engine::workspace::Workspace;
use crate::check::families::leaks::Leaks;
use crate::check::remedy::Operation;
use crate::check::remedy::RuleDraft;
use crate::error::{Error, Result};
use crate::json::indent::indented;
use crate::json::path::{PROPERTY_FIELDS, PropertyPath};
use crate::json::span::Span;
use crate::json::{Difference, Form, Json, Kind, Scope, differences};
use crate::plan::engine::planned::Plan;
use crate::plan::engine::run::Run;
use crate::plan::steps::place::put;
use crate::plan::steps::secrecy::Successor;
use crate::plan::steps::secrecy::hide_new_copies;
use crate::plan::steps::secrecy::successors;
use crate::recipe::step::property::IDENTITY_FIELDS;
use crate::secrets::mask::Mask;
use crate::state::glob::Glob;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::secret_texts::secret_texts;
use crate::state::urn::{ProviderRef, ROOT_TYPE, Urn};
use crate::state::{State, select};
use crate::words::non_empty;

const PLACEHOLDER: &str = "[secret at ";

/// One resource, with a placeholder for each secret and for each copy of one.
pub struct Editable {
    resource: Resource,
    tree: Json,
    hidden: HashMap<String, PropertyPath>,
}

impl Editable {
    /// The live resource that `target` names.
    pub fn of(state: &State, target: &str) -> Result<Self> {
        let resource = state.resources[select::one(&state.resources, target)?].clone();
        let tree = resource.open(&state.keys)?;
        let mut mask = Mask::default().beside(&secret_texts(&[state]));
        mask.learn(&tree);
        let mut hidden = HashMap::new();
        tree.walk(&mut PropertyPath::default(), &mut |path, node| {
            let is_hidden = match node.kind() {
                Kind::Secret(_) => true,
                // The user's own text must not be taken for a placeholder.
                Kind::String(text) if text.contains(PLACEHOLDER) => true,
                Kind::Object(object) => object
                    .iter()
                    .any(|member| mask.hides_key(path, &member.key)),
                Kind::Array(_) => false,
                _ => mask.apply(path, node) != *node,
            };
            if is_hidden {
                hidden.insert(format!("{PLACEHOLDER}{path}]"), path.clone());
            }
            !is_hidden
        });
        Ok(Self {
            resource,
            tree,
            hidden,
        })
    }

    pub fn urn(&self) -> &Urn {
        &self.resource.urn
    }

    pub fn text(&self) -> String {
        indented(&self.shown().compact())
    }

    fn shown(&self) -> Json {
        let mut shown = self.tree.clone();
        for (placeholder, path) in &self.hidden {
            if let Some(node) = shown.at_mut(path) {
                *node = placeholder.as_str().into();
            }
        }
        shown
    }

    fn parse(&self, text: &str, state: &State) -> Result<Json> {
        Json::parse(text, Scope::default())
            .map_err(|cause| Error::input(format!("this is not valid JSON: {cause}")))?;
        let tree = Resource::scan(self.resource.serial, Span::new(text.trim().to_owned()))
            .open(&state.keys)?;
        if tree.as_object().is_none() {
            return Err(Error::input("a resource is one JSON object"));
        }
        Ok(tree)
    }

    /// `state` is the one that this was made from, perhaps with its secrets revealed since.
    /// `base` is what `text` was made from, if that is not [`Editable::text`].
    pub fn plan(&self, state: &State, text: &str, base: Option<&str>) -> Result<Plan> {
        let at = select::one(&state.resources, self.resource.urn.as_str())?;
        let resource = &state.resources[at];
        let stored = resource.open(&state.keys)?;
        let mut wanted = self.read(text, base, &stored, state)?;
        hide_new_copies(&Leaks::of(state), Some(&stored), &mut wanted)?;
        refuse_unknown_links(resource, &wanted, state)?;
        let steps = identity_steps(resource, &wanted)?;

        let mut workspace = Workspace::new(state.clone());
        workspace.begin(Run::of_command("edit", "Edit one resource by hand"));
        workspace.edit(at, |tree| {
            take_values(tree, &wanted);
            Ok(())
        })?;
        if !steps.is_empty() {
            let rule = RuleDraft::of_steps(steps).compile()?;
            let mut runner = Runner {
                workspace: &mut workspace,
                on_failure: &mut |failure| Err(failure.error),
            };
            runner.recipe(
                &rule,
                Some(&Chosen::named(Serials::from_iter([resource.serial]))),
            )?;
        }
        if workspace.has_records() {
            super::steps::relink::restore_order(&mut workspace);
        }
        let secrets = secret_texts(&[state, workspace.state()]);
        let mut plan = Plan::of(state, None, workspace, &secrets, false);
        // A text may change only values, or only the identity.
        plan.runs.retain(|run| run.changed);
        Ok(plan)
    }

    /// The resource that `text` describes, with what each placeholder stands for.
    fn read(&self, text: &str, base: Option<&str>, stored: &Json, state: &State) -> Result<Json> {
        let shown = self.shown();
        let mut wanted = self.parse(text, state)?;
        if let Some(base) = base {
            wanted = merged(&self.parse(base, state)?, &wanted, &shown)?;
        }
        let is_placeholder = |node: &Json| {
            node.as_str()
                .is_some_and(|text| self.hidden.contains_key(text))
        };
        let typed_over = successors(&shown, &wanted, &is_placeholder);
        let mut replacements = Vec::new();
        wanted.walk(&mut PropertyPath::default(), &mut |path, node| {
            replacements.extend(
                self.meaning_of(node, stored)
                    .map_err(|error| error.at(path))
                    .transpose()
                    .map(|value| (path.clone(), value)),
            );
            node.as_secret().is_none()
        });
        for (path, value) in replacements {
            let value = value?;
            if value.as_secret().is_some()
                && !path
                    .field()
                    .is_some_and(|field| PROPERTY_FIELDS.contains(&field))
            {
                return Err(Error::input(format!(
                    "{path}: only a value below `inputs` or `outputs` can be a secret"
                )));
            }
            if let Some(node) = wanted.at_mut(&path) {
                *node = value.lifted();
            }
        }
        // What is typed over a secret, or over a copy of one, is a secret.
        for Successor { path, hidden } in typed_over {
            let was = hidden
                .as_str()
                .and_then(|placeholder| stored.at(self.hidden.get(placeholder)?)?.as_secret());
            if let Some(node) = wanted
                .at_mut(&path)
                .filter(|node| node.as_secret().is_none())
            {
                *node = Json::secret(std::mem::take(node), was.map_or(Form::Best, |was| was.form))
                    .lifted();
            }
        }
        Ok(wanted)
    }

    /// What `node` stands for, if not for itself.
    fn meaning_of(&self, node: &Json, stored: &Json) -> Result<Option<Json>> {
        match node.kind() {
            Kind::String(text) if text.contains(PLACEHOLDER) => {
                match self.hidden.get(text).and_then(|path| stored.at(path)) {
                    Some(value) => Ok(Some(value.clone())),
                    None => Err(Error::input(
                        "this is no placeholder of this resource; one can be moved, copied or \
                         removed, but only as a whole value",
                    )),
                }
            }
            Kind::Secret(secret) if secret.form == Form::Plaintext => {
                Ok(Some(Json::secret(secret.content()?.clone(), Form::Best)))
            }
            Kind::Object(object) => match object.repeated_key() {
                Some(key) => Err(Error::input(format!("the key `{key}` stands twice"))),
                None => Ok(None),
            },
            _ => Ok(None),
        }
    }
}

/// `present` with the changes that turned `base` into `mine`, unless someone else made another at the same place.
fn merged(base: &Json, mine: &Json, present: &Json) -> Result<Json> {
    let mut merged = present.clone();
    for Difference { path, .. } in differences(base, mine) {
        // A position may mean another item by now, so a list counts as one value.
        let place = PropertyPath(
            path.iter()
                .take_while(|segment| segment.key().is_some())
                .cloned()
                .collect(),
        );
        let [then, wanted, now] = [base, mine, present].map(|tree| tree.at(&place));
        if now != then && now != wanted {
            return Err(Error::input(format!(
                "{place}: it has also changed in the state since this text was made. Take your change back here, or start without --draft"
            )));
        }
        match wanted {
            Some(value) => put(&mut merged, &place, value.clone())?,
            None => merged.remove_all([&place]),
        }
    }
    Ok(merged)
}

/// Gives `tree` the fields of `wanted`, but for those that only a graph step may change.
fn take_values(tree: &mut Json, wanted: &Json) {
    let fields: BTreeSet<String> = differences(tree, wanted)
        .iter()
        .filter_map(|difference| difference.path.field())
        .map(str::to_owned)
        .collect();
    for field in fields
        .iter()
        .filter(|field| IDENTITY_FIELDS.iter().all(|(name, _)| name != field))
    {
        match wanted.get(field) {
            Some(value) => tree.insert(field, value.clone()),
            None => tree.remove_all([&PropertyPath::of(&[field])]),
        }
    }
}

/// The steps name their targets by pattern, so a mistyped one is reported here, as it was typed.
fn refuse_unknown_links(resource: &Resource, wanted: &Json, state: &State) -> Result<()> {
    let provider = ProviderRef::parse(wanted.text("provider")).urn;
    for (key, link, target) in [
        ("parent", Link::Parent, Urn::new(wanted.text("parent"))),
        ("provider", Link::Provider, provider),
    ] {
        let is_new = resource
            .link(link)
            .is_none_or(|present| present.urn != target);
        if is_new && target.parts().is_some() {
            select::one(&state.resources, target.as_str()).map_err(|error| error.at(key))?;
        }
    }
    Ok(())
}

/// The graph steps that give `resource` the `urn`, `type`, `parent` and `provider` of `wanted`.
pub(super) fn identity_steps(resource: &Resource, wanted: &Json) -> Result<Vec<Operation>> {
    let mut steps = Vec::new();
    let urn = Urn::new(wanted.text("urn"));
    let parent = wanted.text("parent");
    let is_reparented = parent
        != resource
            .link(Link::Parent)
            .map_or("", |parent| parent.urn.as_str());
    if let Some(name) = new_name(&resource.urn, &urn, is_reparented)? {
        steps.push(Operation::Rename(name.to_owned()));
    }
    match (wanted.text("type"), urn.type_token()) {
        (field, in_urn)
            if field != resource.type_token
                && in_urn != resource.urn.type_token()
                && field != in_urn =>
        {
            return Err(Error::input(
                "`type` and `urn` name two different new types",
            ));
        }
        (field, _) if field != resource.type_token => {
            steps.push(Operation::Retype(field.to_owned()))
        }
        (_, in_urn) if in_urn != resource.urn.type_token() => {
            steps.push(Operation::Retype(in_urn.to_owned()))
        }
        _ => {}
    }
    if is_reparented {
        steps.push(Operation::Reparent(
            non_empty(parent).map_or(ANY_ROOT.to_owned(), anywhere),
        ));
    }

    let provider = wanted.text("provider");
    let present = resource
        .link(Link::Provider)
        .map(|it| format!("{}::{}", it.urn, it.id.as_deref().unwrap_or_default()));
    if provider != present.as_deref().unwrap_or_default() {
        if provider.is_empty() {
            return Err(Error::input(
                "provider: it cannot be removed; name another, by its URN or its name",
            ));
        }
        let named = ProviderRef::parse(provider).urn;
        steps.push(Operation::UseProvider(anywhere(
            if named.parts().is_some() {
                named.as_str()
            } else {
                provider
            },
        )));
    }
    Ok(steps)
}

/// The name in `wanted`, if it differs. Its other parts may not, unless they follow from a new type or parent.
fn new_name<'a>(present: &Urn, wanted: &'a Urn, is_reparented: bool) -> Result<Option<&'a str>> {
    if wanted == present {
        return Ok(None);
    }
    let Some((old, new)) = present.parts().zip(wanted.parts()) else {
        return Err(Error::input(
            "urn: it is not `urn:pulumi:STACK::PROJECT::TYPE::NAME`",
        ));
    };
    if (old.stack, old.project) != (new.stack, new.project) {
        return Err(Error::input(
            "urn: one resource cannot have another stack or project; use `stackmend move`, or the \
             recipe `rename-stack`",
        ));
    }
    if old.ancestry() != new.ancestry() && !is_reparented {
        return Err(Error::input(
            "urn: the types before `$` come from the parent; change `parent`, and the URN follows",
        ));
    }
    Ok((old.name != new.name).then_some(new.name))
}

const ANY_ROOT: &str = "urn:pulumi:*::pulumi:pulumi:Stack::*";

/// A target for the URN `text` in any stack of any project. A plain name is a target already.
pub(super) fn anywhere(text: &str) -> String {
    match Urn::new(text).parts() {
        Some(parts) if parts.chain == ROOT_TYPE => ANY_ROOT.to_owned(),
        Some(parts) => format!(
            "urn:pulumi:*::{}",
            Glob::escape(&format!("{}::{}", parts.chain, parts.name))
        ),
        None => text.to_owned(),
    }
}
