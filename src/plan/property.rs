//! Property steps: selecting their values, and those that remove, place or nest.

use super::place::{lift, put};
use super::reshape::{self, Reshaped};
use crate::error::{Error, Result};
use crate::recipe::query::Query;
use crate::recipe::step::{Action, PropertyStep};
use crate::state::json::{Form, Json, Layout, Scope};
use crate::state::keyring::Keyring;
use crate::state::path::PropertyPath;
use crate::words::did_you_mean;

/// Runs `step` with `$` bound to the value at `base` of `root`.
pub fn run(step: &PropertyStep, root: &mut Json, base: &PropertyPath) -> Result<()> {
    let paths = selected(step, root, base)?;
    match &step.action {
        Action::Remove if paths.iter().any(|path| path.is_empty()) => {
            Err(Error::refused("`remove` cannot take `$` itself")
                .hint("To forget a resource, use the graph step `delete`."))
        }
        Action::Remove => {
            root.remove_all(&paths);
            Ok(())
        }
        Action::Set(value) => {
            let created = step
                .paths
                .iter()
                .filter_map(Query::fixed_paths)
                .flatten()
                .map(|path| base.join(&path));
            let created = created
                .filter(|path| step.only.is_empty() && root.at(path).is_none())
                .collect::<Vec<_>>();
            paths
                .iter()
                .rev()
                .chain(&created)
                .try_for_each(|path| put(root, path, value.clone()))
        }
        Action::Copy { to, remove } => copy(step, root, base, &paths, to, *remove),
        Action::Each(steps) => each(steps, root, &paths),
        Action::Json(steps) => paths
            .iter()
            .rev()
            .try_for_each(|path| inside_json(steps, root, path)),
        Action::MarkSecret => paths.iter().try_for_each(|path| mark_secret(root, path)),
        action => {
            let models = match action {
                Action::Respell { like } => select(like, root, base)?
                    .iter()
                    .map(|path| opened(root, path).cloned())
                    .collect::<Result<_>>()?,
                _ => Vec::new(),
            };
            let mut emptied = Vec::new();
            for path in paths.into_iter().rev() {
                let reshaped = reshape::apply(action, opened(root, &path)?, &models)
                    .map_err(|error| error.at(root.public_part(&path)))?;
                match reshaped {
                    Reshaped::Kept => {}
                    Reshaped::Removed => emptied.push(path),
                    Reshaped::Text(text) => root
                        .at_mut(&path)
                        .into_iter()
                        .for_each(|node| node.replace_text(&text)),
                    Reshaped::Value(value) => put(root, &path, value)?,
                }
            }
            root.remove_all(&emptied);
            Ok(())
        }
    }
}

/// Items that the steps remove go together at the end, since each removal shifts all the rest.
fn each(steps: &[PropertyStep], root: &mut Json, paths: &[PropertyPath]) -> Result<()> {
    let mut doomed = Vec::new();
    for path in paths.iter().rev() {
        for step in steps {
            if matches!(step.action, Action::Remove)
                && !path.is_empty()
                && selected(step, root, path)?.contains(path)
            {
                doomed.push(path);
                break;
            }
            run(step, root, path)?;
        }
    }
    root.remove_all(doomed);
    Ok(())
}

/// The key that a path of `step` seems to misspell, outside any secret.
pub fn slip(step: &PropertyStep, root: &Json) -> Option<String> {
    step.paths
        .iter()
        .filter_map(Query::fixed_paths)
        .flatten()
        .find_map(|path| {
            let missing = (0..path.len()).find(|at| root.at(&path[..=*at]).is_none())?;
            let holder = root
                .at(&path[..missing])
                .filter(|_| root.secrets_above(&path).next().is_none())?;
            let key = path[missing].key()?;
            let keys = holder
                .members()
                .iter()
                .map(|member| member.key.as_str())
                .filter(|other| other.len().abs_diff(key.len()) < 3);
            did_you_mean(key, keys).map(|near| format!("There is no `{key}`. {near}"))
        })
}

fn select(query: &Query, root: &Json, base: &PropertyPath) -> Result<Vec<PropertyPath>> {
    let Some(here) = root.at(base) else {
        return Ok(Vec::new());
    };
    let found = query
        .select(here)
        .map_err(|(path, closed)| Error::from(closed).at(root.public_part(&base.join(&path))))?;
    Ok(found.iter().map(|path| base.join(path)).collect())
}

/// The step's paths in order, each once. Taken from the end, no edit shifts one that is still to come.
fn selected(step: &PropertyStep, root: &Json, base: &PropertyPath) -> Result<Vec<PropertyPath>> {
    let mut paths = Vec::new();
    for query in &step.paths {
        for path in select(query, root, base)? {
            if step.only.is_empty() || step.only.contains(&opened(root, &path)?.type_name()) {
                paths.push(path);
            }
        }
    }
    paths.sort();
    paths.dedup();
    Ok(paths)
}

/// The value at `path`, which a step must be able to read.
fn opened<'j>(root: &'j Json, path: &PropertyPath) -> Result<&'j Json> {
    let gone = || {
        Error::refused(format!(
            "{} was changed by the same step at another of its matches",
            root.public_part(path)
        ))
        .hint("Narrow the path.")
    };
    root.at(path)
        .ok_or_else(gone)?
        .revealed()
        .map_err(|closed| Error::from(closed).at(root.public_part(path)))
}

fn copy(
    step: &PropertyStep,
    root: &mut Json,
    base: &PropertyPath,
    sources: &[PropertyPath],
    to: &Query,
    remove: bool,
) -> Result<()> {
    let from = match sources {
        [] => return Ok(()),
        [from] => from,
        _ => {
            return Err(Error::refused(format!(
                "`from` of `{}` matches {} values, and must match one",
                step.name,
                sources.len()
            ))
            .hint("To do it in each item of a list, put the step inside `each`."));
        }
    };
    let mut targets = to.fixed_paths().map_or_else(
        || select(to, root, base),
        |paths| Ok(paths.iter().map(|path| base.join(path)).collect()),
    )?;
    if remove && targets.is_empty() {
        return Err(Error::refused(format!(
            "`{}` matches nothing, so `move` would lose the value",
            to.text
        ))
        .hint("Give `to` a path with no wildcard."));
    }
    let stays = !remove || targets.iter().any(|to| from.starts_with(to));
    targets.retain(|to| to != from);
    let values: Vec<Option<Json>> = targets.iter().map(|to| lift(root, from, to)).collect();
    let into_itself = targets.iter().any(|to| to.starts_with(from));
    if !stays && into_itself {
        put(root, from, Json::object([]))?;
    }
    targets
        .iter()
        .zip(values)
        .rev()
        .try_for_each(|(to, value)| value.map_or(Ok(()), |value| put(root, to, value)))?;
    if !stays && !into_itself {
        root.remove_all([from]);
    }
    Ok(())
}

fn inside_json(steps: &[PropertyStep], root: &mut Json, path: &PropertyPath) -> Result<()> {
    let place = root.public_part(path);
    let Some(text) = opened(root, path)?.as_str() else {
        return Ok(());
    };
    let old = Json::parse(text, Scope::default()).map_err(|_| {
        Error::refused(format!("{place} is a string that does not hold JSON"))
            .hint("Use `replace` for other text, or narrow the rule with `where`.")
    })?;
    let mut inner = old.clone();
    steps
        .iter()
        .try_for_each(|step| run(step, &mut inner, &PropertyPath::default()))
        .map_err(|error| {
            // Paths inside the string are part of its content.
            if root.secrets_above(&path.key("")).next().is_some() {
                Error::refused(format!("a step failed inside the secret {place}"))
                    .hint(error.hints().join(" "))
            } else {
                error.at(&place)
            }
        })?;
    if inner.any(|part| part.as_secret().is_some()) {
        return Err(Error::refused(format!(
            "{place}: a secret cannot stand inside a JSON string"
        ))
        .hint("Use `mark-secret` on the string itself."));
    }
    if !old.same(&inner) {
        let (before, after) = old
            .source()
            .map_or(("", ""), |span| (span.before(), span.after()));
        let text = [
            before,
            &inner.write(&Keyring::default(), &Layout::default())?,
            after,
        ]
        .concat();
        root.at_mut(path)
            .into_iter()
            .for_each(|node| node.replace_text(&text));
    }
    Ok(())
}

fn mark_secret(root: &mut Json, path: &PropertyPath) -> Result<()> {
    let is_property =
        path.len() > 1 && path.property().is_some() || path.field() == Some("replacementTrigger");
    if !is_property {
        return Err(Error::refused(format!(
            "`{path}` is not a property, and only properties can be secret"
        ))
        .hint("Name a value below `$.inputs` or `$.outputs`."));
    }
    let bare = root
        .at(path)
        .is_some_and(|node| node.as_secret().is_none() && !node.is_null())
        && root.secrets_above(path).next().is_none();
    if let Some(node) = bare.then(|| root.at_mut(path)).flatten() {
        *node = Json::secret(std::mem::take(node), Form::Best).lifted();
    }
    Ok(())
}
