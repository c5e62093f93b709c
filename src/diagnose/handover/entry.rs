//! All that the case has of one entry.

use super::code;
use super::report::{Input, Property, ResourceEvidence, Side, Weight};
use super::sources::{ObjectRead, Sources};
use super::values::Table;
use crate::asking::consult::Consultation;
use crate::diagnose::answers::sentences::{of_diff, whereabouts};
use crate::facts::holdings::guards_of;
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::json::special::MASK;
use crate::plan::engine::change::raw;
use crate::runs::step::{PreviewStep, StepOp};
use crate::secrets::mask::Mask;
use crate::state::graph::references::Link;
use crate::state::resource::Resource;
use crate::state::urn::{ProviderRef, ROOT_TYPE, Urn};
use crate::words::{at_most, non_empty};

const MOST_LINKS: usize = 8;
/// The fields of an entry that have a place of their own, or say nothing.
const NO_OPTIONS: [&str; 11] = [
    "urn",
    "type",
    "id",
    "custom",
    "inputs",
    "outputs",
    "provider",
    "parent",
    "dependencies",
    "propertyDependencies",
    "stackTrace",
];
/// The options that only a run writes, which a preview therefore lacks.
const OF_RUNS: [&str; 6] = [
    "created",
    "modified",
    "initErrors",
    "delete",
    "pendingReplacement",
    "taint",
];

/// One entry in each version that is known of it.
struct Versions<'a> {
    sources: &'a Sources<'a>,
    urn: &'a Urn,
    resource: Option<&'a Resource>,
    steps: &'a [&'a PreviewStep],
    consultation: Option<&'a Consultation>,
    read: Option<&'a ObjectRead>,
    mask: Mask,
    stored: Option<Json>,
    declared: Option<Json>,
    last_up: Option<Json>,
    refreshed: Option<Json>,
    in_cloud: Option<Json>,
}

/// One for each copy of `urn`, the live one first. `said` are the errors, as [`Table`] takes them.
pub fn evidence_of(sources: &Sources<'_>, urn: &Urn, said: &str) -> Vec<ResourceEvidence> {
    let all = sources.state().into_iter().flat_map(|it| it.with_pending());
    let mut copies: Vec<Option<&Resource>> = all.filter(|it| it.urn == *urn).map(Some).collect();
    copies.sort_by_key(|it| it.is_some_and(|it| it.delete));
    if copies.is_empty() {
        copies.push(None);
    }
    let numbered = copies.into_iter().enumerate();
    numbered
        .map(|(at, resource)| Versions::of(sources, urn, resource, at == 0).evidence(said))
        .collect()
}

impl<'a> Versions<'a> {
    /// A preview and a provider speak of the first copy.
    fn of(
        sources: &'a Sources<'a>,
        urn: &'a Urn,
        resource: Option<&'a Resource>,
        is_first: bool,
    ) -> Self {
        let steps = if is_first { sources.steps_of(urn) } else { &[] };
        let read = sources.cloud.get(urn).filter(|_| is_first);
        let newest = |is_refresh: bool, field: &str| {
            let mut those = steps.iter().filter(|it| it.is_refresh == is_refresh);
            those
                .rfind(|it| it.new.get(field).is_some())
                .map(|it| it.new.clone())
        };
        let shown = steps.iter().map(|it| &it.old).find(|it| !it.is_null());
        let opened = resource.and_then(|it| it.open(&sources.state()?.keys).ok());
        let last_up = sources.last_up.filter(|_| is_first).and_then(|then| {
            let mut live = then.resources.iter().filter(|it| !it.delete);
            live.find(|it| it.urn == *urn)?.open(&then.keys).ok()
        });
        let mut consulted = sources.consulted.iter();
        let mut versions = Self {
            sources,
            urn,
            resource,
            steps,
            consultation: consulted.find(|it| is_first && it.stored().urn == *urn),
            read,
            mask: Mask::new(urn.is_provider(), sources.case.show_secrets).beside(&sources.secrets),
            stored: opened.or(shown.cloned()),
            declared: newest(false, "urn").or(newest(false, "inputs")),
            last_up,
            refreshed: newest(true, "outputs"),
            in_cloud: read.map(|it| Json::object([("outputs", it.values.refreshed.clone())])),
        };
        versions.mask_all(shown);
        versions
    }

    /// What is secret in one version is so in all. `shown` is the stored one as the preview has it.
    fn mask_all(&mut self, shown: Option<&Json>) {
        let mut all = [
            &mut self.stored,
            &mut self.declared,
            &mut self.last_up,
            &mut self.refreshed,
            &mut self.in_cloud,
        ];
        for tree in all.iter().filter_map(|it| it.as_ref()).chain(shown) {
            self.mask.learn(tree);
        }
        for tree in all.iter_mut().filter_map(|it| it.as_mut()) {
            *tree = self.mask.apply(&PropertyPath::default(), tree);
        }
    }

    fn evidence(&self, said: &str) -> ResourceEvidence {
        let nothing = Json::default();
        let own = self
            .stored
            .as_ref()
            .or(self.declared.as_ref())
            .unwrap_or(&nothing);
        let guard = |path: PropertyPath| Some(format!("{path}: {}", own.at(&path)?.compact()));
        let keep = |(path, value): &(PropertyPath, Json)| {
            let place = PropertyPath::of(&["inputs"]).join(path);
            let shown = self.mask.shown_path(&place, |_| false);
            Input {
                path: PropertyPath(shown.property().unwrap_or_default().to_vec()).to_string(),
                value: raw(self.mask.show(&place, Some(value))),
            }
        };
        let is_leaving = self.steps.iter().any(|it| it.op == StepOp::Delete);
        let drifts = self
            .read
            .iter()
            .filter(|_| !is_leaving)
            .flat_map(|it| &it.to_keep);
        ResourceEvidence {
            urn: self.urn.clone(),
            id: non_empty(own.text("id")).map(str::to_owned),
            serial: self.resource.map(|it| it.serial),
            is_related: false,
            notes: self.notes(),
            provider: provider_in(own).map(|urn| urn.label()),
            depends_on: at_most(MOST_LINKS, needs(own)),
            needed_by: at_most(MOST_LINKS, self.needed_by()),
            guards: at_most(MOST_LINKS, guards_of(own).into_iter().filter_map(guard)),
            options: self.options(),
            properties: self.table(said).properties(),
            properties_left_out: 0,
            to_keep: drifts.map(keep).collect(),
            code: self
                .stored_code()
                .map_or(Vec::new(), |it| code::lines(&it, &self.sources.secrets)),
        }
    }

    fn table<'t>(&'t self, said: &'t str) -> Table<'t> {
        let sides = [
            (Side::Program, &self.declared, "inputs"),
            (Side::LastUp, &self.last_up, "inputs"),
            (Side::Input, &self.stored, "inputs"),
            (Side::Output, &self.stored, "outputs"),
            (Side::Refresh, &self.refreshed, "outputs"),
            (Side::Cloud, &self.in_cloud, "outputs"),
        ];
        let side = |(side, tree, field): (Side, &Option<Json>, &str)| {
            Some((side, tree.as_ref()?.get(field).cloned().unwrap_or_default()))
        };
        let diffs = self.steps.iter().flat_map(|it| &it.diffs);
        let mut diffs: Vec<_> = diffs.map(|it| (&it.path, it.replaces)).collect();
        if let Some(diff) = self
            .consultation
            .map(|it| &it.diff)
            .filter(|_| self.declared.is_none())
        {
            diffs.extend(
                diff.paths()
                    .into_iter()
                    .map(|path| (path, diff.replaces_for(path))),
            );
        }
        Table {
            sides: sides.into_iter().filter_map(side).collect(),
            cloud: self.read.map(|it| &it.values),
            diffs,
            said,
            is_whole: self.sources.is_whole,
        }
    }

    fn options(&self) -> Vec<Property> {
        let of = |tree: &Json| {
            let members = tree
                .members()
                .iter()
                .map(|it| (it.key.as_str(), it.value.clone()));
            Json::object(members.filter(|(key, _)| !NO_OPTIONS.contains(key)))
        };
        let mut sides = Vec::new();
        sides.extend(self.declared.as_ref().map(|it| (Side::Program, of(it))));
        sides.extend(self.stored.as_ref().map(|it| (Side::State, of(it))));
        for (_, options) in sides.iter_mut().filter(|(side, _)| *side == Side::Program) {
            options.remove_all(&OF_RUNS.map(|key| PropertyPath::of(&[key])));
        }
        let table = Table {
            sides,
            cloud: None,
            diffs: Vec::new(),
            said: "",
            is_whole: self.sources.is_whole,
        };
        let mut options = table.properties();
        options.retain(|it| it.weight != Weight::Blank);
        options
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.place_in_state());
        notes.extend(self.place_in_preview());
        if let Some(it) = self.consultation {
            let rejection = self.sources.secrets.scrub(&of_diff(&it.diff));
            notes.push(format!("Against its stored inputs: {rejection}"));
            notes.push(self.sources.secrets.scrub(&whereabouts(&it.existence)));
        }
        let is_secret = |tree: &Json| {
            tree.get("inputs")
                .is_some_and(|it| it.text("__provider") == MASK)
        };
        if self.stored.as_ref().is_some_and(is_secret) && self.stored_code().is_none() {
            notes.push("Its provider's stored code is a secret, and is not shown.".to_owned());
        }
        let holds = self.sources.case.holdings.of(self.urn.type_token());
        notes.extend(holds.map(|it| format!("An object of this type holds {it}.")));
        notes
    }

    fn place_in_state(&self) -> Option<String> {
        let state = self.sources.state()?;
        let Some(resource) = self.resource else {
            return Some("The state does not have it.".to_owned());
        };
        let mut pending = state.pending.iter();
        let operation = pending.find(|it| it.resource.serial == resource.serial);
        match operation {
            Some(it) => Some(format!("This is a pending operation: {}.", it.operation)),
            None if resource.delete => {
                Some("This is an old copy that waits to be deleted.".to_owned())
            }
            None => (!resource.custom).then(|| "It is a component.".to_owned()),
        }
    }

    fn place_in_preview(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let named = |it: &&PreviewStep| match (&it.op, it.is_refresh) {
            (StepOp::Replace, _) if it.old.has_flag("delete") => {
                "replace, with the new one made before the old one is deleted".to_owned()
            }
            (StepOp::Delete, true) => "refresh (does not find it)".to_owned(),
            _ => it.shown_op().name().to_owned(),
        };
        let ops: Vec<String> = self.steps.iter().map(named).collect();
        if !ops.is_empty() {
            notes.push(format!(
                "Its steps in the preview: {}.",
                ops.join(", then ")
            ));
        } else if self.sources.case.preview.is_some() && !self.resource.is_some_and(|it| it.delete)
        {
            notes.push("The preview has no step for it.".to_owned());
        }
        let Some((old, new)) = self.stored.as_ref().zip(self.declared.as_ref()) else {
            return notes;
        };
        if let Some(next) =
            provider_in(new).filter(|_| old.text("provider") != new.text("provider"))
        {
            notes.push(format!(
                "The program gives it another provider, or a new copy of it: {}.",
                next.label()
            ));
        }
        let had = needs(old);
        let gained: Vec<String> = needs(new)
            .into_iter()
            .filter(|it| !had.contains(it))
            .collect();
        if !gained.is_empty() {
            notes.push(format!(
                "In the program it also depends on {}.",
                at_most(MOST_LINKS, gained).join(", ")
            ));
        }
        notes
    }

    fn needed_by(&self) -> Vec<String> {
        let all = self
            .sources
            .state()
            .into_iter()
            .flat_map(|it| &it.resources);
        let tie = |other: &Resource| {
            let mut links = other.links.iter();
            let link = links.find(|it| it.urn == *self.urn && it.link.holds_up())?;
            let child = if link.link == Link::Parent {
                ", its child"
            } else {
                ""
            };
            Some(format!("{}{child}", other.urn.label()))
        };
        all.filter_map(tie).collect()
    }

    /// The mask would hide all of it for one copy of a secret, so it is taken as it is stored.
    fn stored_code(&self) -> Option<String> {
        let tree = self.resource?.open(&self.sources.state()?.keys).ok()?;
        let path = PropertyPath::of(&["inputs", "__provider"]);
        let code = tree.at(&path).filter(|_| !self.mask.hides(&path))?;
        code.as_str().map(str::to_owned)
    }
}

pub fn provider_in(entry: &Json) -> Option<Urn> {
    non_empty(entry.text("provider")).map(|it| ProviderRef::parse(it).urn)
}

/// Its parent and its dependencies, each with the inputs that are made from it.
fn needs(entry: &Json) -> Vec<String> {
    let parent = non_empty(entry.text("parent")).map(Urn::new);
    let parent = parent.filter(|it| it.type_token() != ROOT_TYPE);
    let by_input = entry
        .get("propertyDependencies")
        .map_or(&[][..], Json::members);
    let dependency = |urn: &Json| {
        let inputs = by_input.iter().filter(|it| it.value.items().contains(urn));
        let keys: Vec<&str> = inputs.map(|it| it.key.as_str()).collect();
        let label = Urn::new(urn.as_str()?).label();
        Some(if keys.is_empty() {
            label
        } else {
            format!("{label}, for {}", keys.join(" and "))
        })
    };
    let parent = parent.map(|it| format!("{}, its parent", it.label()));
    let dependencies = entry.list("dependencies").iter().filter_map(dependency);
    parent.into_iter().chain(dependencies).collect()
}
