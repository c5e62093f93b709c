//! A dynamic resource's stored code beside today's: the program's, or else a sibling's, or else the same with its paths mended.

use std::collections::{BTreeSet, HashMap};

pub use super::renewal::MovedPath;
use super::renewal::{Present, Renewal};
use crate::asking::provider::{CODE, ResourceEntry};
use crate::asking::question::entry_of;
use crate::check::cure::Cure;
use crate::facts::Facts;
use crate::json::Json;
use crate::json::literal;
use crate::json::special::is_marker;
use crate::pattern::Pattern;
use crate::state::State;
use crate::state::resource::Resource;
use crate::state::urn::Urn;

/// In Node.js's code: a module that is required by its path, and the absolute path of a script. Python's is a pickle.
static PATH: Pattern = Pattern::new(r#"require\("([./][^"\\]+)"\)|"(/[^"\\\s]+\.[cm]?[jt]s)""#);

pub fn is_dynamic(resource: &Resource) -> bool {
    resource.custom
        && !resource.is_provider()
        && Facts::of_type(&resource.type_token).manages_anything()
}

/// A delete and a read run the code among the outputs.
pub fn code_of(entry: &ResourceEntry) -> Option<&str> {
    entry.outputs.get(CODE).or(entry.inputs.get(CODE))?.as_str()
}

pub fn dynamic_entries(state: &State) -> impl Iterator<Item = (&Resource, ResourceEntry)> {
    let dynamic = state.resources.iter().filter(|it| is_dynamic(it));
    dynamic.filter_map(|it| Some((it, entry_of(state, it)?)))
}

pub fn paths_in(code: &str) -> Vec<&str> {
    let found = PATH.all(code).into_iter();
    found
        .filter_map(|it| Some(it.get(1).or(it.get(2))?.as_str()))
        .collect()
}

pub fn stored_paths(state: &State) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for (_, entry) in dynamic_entries(state) {
        paths.extend(
            paths_in(code_of(&entry).unwrap_or_default())
                .into_iter()
                .map(str::to_owned),
        );
    }
    paths
}

pub fn renewals(state: &State, present: &Present) -> Vec<Renewal> {
    let declared = present.declared();
    let entries: Vec<(&Resource, ResourceEntry)> = dynamic_entries(state).collect();
    let of_program = |resource: &Resource| {
        let code = declared
            .get(&resource.urn)
            .filter(|_| !resource.delete)?
            .new
            .get("inputs")?
            .get(CODE)?;
        code.as_str()
            .is_some_and(|text| !is_marker(text))
            .then_some(code)
    };
    // For each stored code, what the program has made of it; `None` if it has made several things.
    let mut successors: HashMap<&str, Option<(&Json, &Resource)>> = HashMap::new();
    for (resource, entry) in &entries {
        if let Some((old, new)) = code_of(entry).zip(of_program(resource)) {
            let known = successors.entry(old).or_insert(Some((new, resource)));
            *known = known.filter(|(other, _)| other.as_str() == new.as_str());
        }
    }
    let renewal = |(resource, entry): &(&Resource, ResourceEntry)| {
        let old = code_of(entry)?;
        let (new, source) = match (of_program(resource), successors.get(old).copied().flatten()) {
            (Some(new), _) => (new.clone(), "the program".to_owned()),
            (None, Some((new, sibling))) => (
                new.clone(),
                format!("`{}`, which had the same", sibling.urn.name()),
            ),
            (None, None) => (
                mended(old, &present.moved_paths).into(),
                "its own, with the paths that the project has now".to_owned(),
            ),
        };
        (new.as_str() != Some(old)).then(|| Renewal {
            serial: resource.serial,
            stored: entry.clone(),
            values: vec![(CODE.to_owned(), Some(new))],
            source,
        })
    };
    entries.iter().filter_map(renewal).collect()
}

fn mended(code: &str, moved: &[MovedPath]) -> String {
    let found = moved
        .iter()
        .filter_map(|it| Some((&it.from, it.to.as_ref()?)));
    found.fold(code.to_owned(), |code, (from, to)| {
        code.replace(&literal(from), &literal(to))
    })
}

/// It asks the user where `from` has gone.
pub fn path_cure(from: &str, targets: Vec<Urn>) -> Cure {
    let cure = Cure::recipe("dynamic-provider-paths").with("from", from);
    Cure {
        targets,
        ..cure.labelled("If the module has only moved, give its new path")
    }
}
