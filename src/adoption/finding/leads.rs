//! The ids that a resource's object may have.

use crate::adoption::result::FoundBy;
use crate::adoption::wanted::Wanted;
use crate::asking::provider::{Provider, ResourceEntry, Silence};
use crate::facts::finding_aids::AllowedLookup;
use crate::facts::naming::{is_part_of, names_in};
use crate::facts::role::{Role, Roles};
use crate::json::Json;
use crate::json::path::PropertyPath;
use crate::pattern::Pattern;

/// Each id is read, so only this many are taken from one error or one list.
pub const MOST_GUESSES: usize = 8;

static NO_MATCH: Pattern =
    Pattern::new(r"(?i)no matching|couldn't find resource|empty result|returned no results");
static MANY_MATCHES: Pattern = Pattern::new(r"(?i)multiple|too many results|more than one");
/// What stands in quotes or brackets, or has a digit or a separator in it.
static ID_LIKE: Pattern = Pattern::new(
    r#"["'(\[]([^\s"'()\[\]]{3,})["')\]]|\b([A-Za-z][\w.]*[-:/][\w.:/@-]*\d[\w.:/@-]*\b)"#,
);

#[derive(Clone, Debug)]
pub struct Lead {
    pub id: String,
    pub found_by: FoundBy,
    pub trust: Trust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It is this resource's id, if any is.
    Exact,
    /// It counts if the object turns out to have the resource's name.
    Guess,
    /// It counts only if the object differs in nothing.
    Loose,
    /// It is made of the inputs. It counts as a guess does; or if the object differs in nothing, and a near id finds none.
    Formed,
    /// Its type has no importer, so the inputs are refreshed. It counts only if the object differs in nothing.
    ByInputs,
}

pub enum LookupAnswer {
    One(String),
    Nothing,
    /// The text is a sentence.
    Unclear(String),
}

impl Lead {
    pub fn new(id: &str, found_by: FoundBy, trust: Trust) -> Self {
        Self {
            id: id.to_owned(),
            found_by,
            trust,
        }
    }
}

pub fn look_up(
    plugin: &dyn Provider,
    lookup: &AllowedLookup,
    token: &str,
) -> Result<LookupAnswer, Silence> {
    Ok(match plugin.look_up(lookup)? {
        Ok(answer) => {
            let keys = [
                Some(lookup.gives.to_owned()),
                plugin.plugin_facts().id_output(token),
            ];
            match keys
                .iter()
                .flatten()
                .find_map(|key| answer.get(key)?.as_str().filter(|id| !id.is_empty()))
            {
                Some(id) => LookupAnswer::One(id.to_owned()),
                None => LookupAnswer::Unclear("Its lookup gave no id.".to_owned()),
            }
        }
        Err(words) if MANY_MATCHES.is_in(&words) => {
            LookupAnswer::Unclear("Several objects fit its inputs.".to_owned())
        }
        Err(words) if NO_MATCH.is_in(&words) => LookupAnswer::Nothing,
        Err(words) => {
            LookupAnswer::Unclear(format!("When the provider was to look it up, {words}"))
        }
    })
}

/// An id that is built like those of other resources of the type.
pub struct ModelledId {
    pub lead: Lead,
    /// Whether its object can have no other. What precedes the name in one example may be that object's alone.
    pub is_certain: bool,
}

/// The id of another resource of the type, with this one's name in place of that one's. They must be in one place.
pub fn by_example(wanted: &Wanted, examples: &[ResourceEntry]) -> Option<ModelledId> {
    let (key, name) = names_in(&wanted.tree).into_iter().next()?;
    let roles = Roles::of(wanted.token());
    let places = |tree: &Json| -> Vec<(String, Json)> {
        let placing = roles
            .keyed_inputs(tree)
            .into_iter()
            .filter(|(other, _)| *other != key && roles.role(other) != Role::Setting);
        placing.map(|(key, value)| (key, value.clone())).collect()
    };
    let (path, inputs) = (PropertyPath::parse(&key), wanted.inputs());
    let starts: Vec<&str> = examples
        .iter()
        .filter(|it| places(&it.tree()) == places(&wanted.tree))
        .filter_map(|example| shared_start(example, &path, &inputs))
        .collect();
    let (start, others) = starts.split_first()?;
    let is_confirmed = !others.is_empty() && others.iter().all(|other| other == start);
    Some(ModelledId {
        lead: Lead::new(&format!("{start}{name}"), FoundBy::Inputs, Trust::Exact),
        is_certain: start.is_empty() || is_confirmed,
    })
}

/// What precedes the name in the example's id, unless that repeats an input which is another in `inputs`.
fn shared_start<'e>(
    example: &'e ResourceEntry,
    name: &PropertyPath,
    inputs: &Json,
) -> Option<&'e str> {
    let own = example.inputs.at(name)?.as_str()?;
    let start = example.id.strip_suffix(own).filter(|_| !own.is_empty())?;
    let is_its_own = example.inputs.members().iter().any(|input| {
        let is_repeated = |text: &str| !text.is_empty() && is_part_of(text, start);
        inputs.get(&input.key) != Some(&input.value)
            && input.value.as_str().is_some_and(is_repeated)
    });
    (start.is_empty() || start.ends_with(['/', ':']) && !is_its_own).then_some(start)
}

pub fn in_errors(errors: &[String]) -> Vec<Lead> {
    let found = errors.iter().flat_map(|error| ID_LIKE.all(error));
    let words = found.filter_map(|it| Some(it.get(1).or(it.get(2))?.as_str()));
    let ids = words.filter(|word| !word.starts_with("urn:pulumi:"));
    ids.take(MOST_GUESSES)
        .map(|id| Lead::new(id, FoundBy::Error, Trust::Guess))
        .collect()
}

/// The objects whose names fit; `None` where they cannot be listed.
pub fn listed(plugin: &dyn Provider, wanted: &Wanted) -> Result<Option<Vec<Lead>>, Silence> {
    let made_up = wanted.made_up_name();
    let names = wanted.names();
    let fits = |text: &str| match &made_up {
        Some(made_up) => {
            made_up.fits(text)
                || text
                    .rsplit(['/', ':'])
                    .next()
                    .is_some_and(|last| made_up.fits(last))
        }
        None => names.iter().any(|(_, name)| is_part_of(name, text)),
    };
    let lead = |id: &str| Lead::new(id, FoundBy::List, Trust::Guess);
    if let Some(lookup) = made_up
        .as_ref()
        .and_then(|it| wanted.facts().listing(wanted.token(), &it.prefix))
        && let Ok(answer) = plugin.look_up(&lookup)?
        && answer.get(lookup.gives).is_some()
    {
        let ids = answer.list(lookup.gives).iter().filter_map(Json::as_str);
        return Ok(Some(ids.filter(|id| fits(id)).map(lead).collect()));
    }
    if made_up.is_none() && names.is_empty() {
        return Ok(None);
    }
    // Where the provider gives no names, a list shows nothing about an object whose id is not its name.
    let objects = plugin.list(wanted.token())?.filter(|all| {
        all.iter().all(|it| !it.name.is_empty()) || all.iter().any(|it| fits(&it.id))
    });
    Ok(objects.map(|all| {
        all.iter()
            .filter(|it| fits(&it.name) || fits(&it.id))
            .map(|it| lead(&it.id))
            .collect()
    }))
}
