//! Property steps: selecting their values, and those that remove, place or nest.

use super::place::{lift, put};
use super::replace_text;
use super::reshape::{self, Reshaped, Spellings};
use crate::error::{Error, Result};
use crate::json::path::PropertyPath;
use crate::json::{Form, Json, Layout, NoKeys, Scope, SecretError};
use crate::recipe::budget;
use crate::recipe::query::Query;
use crate::recipe::step::property::{Action, JoinPart, PropertyStep};
use crate::words::did_you_mean;

/// Runs `steps` in order, with `$` bound to `root`. What the user should look at goes into `remarks`.
pub fn run_all<'s>(
    steps: impl IntoIterator<Item = &'s PropertyStep>,
    root: &mut Json,
    remarks: &mut Vec<String>,
) -> Result<()> {
    for step in steps {
        run(step, root, &PropertyPath::default(), remarks)?;
    }
    Ok(())
}

/// Runs `step` with `$` bound to the value at `base` of `root`.
fn run(
    step: &PropertyStep,
    root: &mut Json,
    base: &PropertyPath,
    remarks: &mut Vec<String>,
) -> Result<()> {
    let paths = selected(step, root, base)?;
    match &step.action {
        Action::Remove => remove(root, &paths),
        Action::Set { value, unopened } => {
            for path in &paths {
                empty_closed_secret(root, path, *unopened);
            }
            set(step, root, base, paths, value)
        }
        Action::Join(parts) => match joined(parts, root, base)? {
            Some(value)
                if value.as_secret().is_some()
                    && paths.iter().any(|path| path.property().is_none()) =>
            {
                Err(
                    Error::refused("a part is a secret, and only properties can be secret")
                        .hint("Build it from values that are not secret."),
                )
            }
            Some(value) => set(step, root, base, paths, &value),
            None => Ok(()),
        },
        Action::ReplaceText { from, to } => paths
            .iter()
            .rev()
            .try_for_each(|path| replace_text::run(root, path, &from.text, to, remarks)),
        Action::Copy { to } | Action::Move { to } => copy_or_move(step, root, base, &paths, to),
        Action::Respell {
            like,
            spellings: given,
        } => {
            let mut spellings = Spellings::default();
            spellings.learn(given);
            if let Some(like) = like {
                for path in select(like, root, base)? {
                    spellings.learn(opened(root, &path)?);
                }
            }
            reshape_each(root, paths, |value| Ok(spellings.respell(value)))
        }
        Action::Reshape(how) => reshape_each(root, paths, |value| reshape::apply(how, value)),
        Action::Each(steps) => each(steps, root, &paths, remarks),
        Action::InsideJson(steps) => {
            for path in paths.iter().rev() {
                inside_json(steps, root, path, remarks)?;
            }
            Ok(())
        }
        Action::MarkSecret => {
            for path in &paths {
                mark_secret(root, path)?;
            }
            Ok(())
        }
    }
}

fn remove(root: &mut Json, paths: &[PropertyPath]) -> Result<()> {
    if paths.iter().any(|path| path.is_empty()) {
        return Err(Error::refused("`remove` cannot take `$` itself")
            .hint("To forget a resource, use the graph step `delete`."));
    }
    root.remove_all(paths);
    Ok(())
}

/// Sets the values at `paths`, and then those that the step spells out and that are missing.
fn set(
    step: &PropertyStep,
    root: &mut Json,
    base: &PropertyPath,
    mut paths: Vec<PropertyPath>,
    value: &Json,
) -> Result<()> {
    paths.reverse();
    if step.only.is_empty() {
        let spelled_out = step.paths.iter().filter_map(Query::fixed_paths).flatten();
        paths.extend(
            spelled_out
                .map(|path| base.join(&path))
                .filter(|path| root.at(path).is_none()),
        );
    }
    budget::add_copies(value, paths.len())?;
    for path in &paths {
        put(root, path, value.clone())?;
    }
    Ok(())
}

/// Makes room in a secret that is about to be set, if it is damaged or `even_if_locked`.
fn empty_closed_secret(root: &mut Json, path: &PropertyPath, even_if_locked: bool) {
    let Some(Err(cause)) = root.at(path).map(Json::revealed) else {
        return;
    };
    if (even_if_locked || cause == SecretError::Damaged)
        && let Some(slot) = root.at_mut(path)
    {
        *slot = Json::secret(Json::default(), Form::Best).lifted();
    }
}

/// The text of `parts`, which is a secret if any of them is. `None` if one of their paths is absent.
fn joined(parts: &[JoinPart], root: &Json, base: &PropertyPath) -> Result<Option<Json>> {
    let mut text = String::new();
    let mut is_secret = false;
    for part in parts {
        let query = match part {
            JoinPart::Text(given) => {
                text += &given.text;
                is_secret |= given.secret;
                continue;
            }
            JoinPart::At(query) => query,
        };
        let paths = select(query, root, base)?;
        let Some(path) = paths.first() else {
            return Ok(None);
        };
        let value = opened(root, path)?;
        let Some(piece) = value
            .as_str()
            .or(value.as_number())
            .filter(|_| paths.len() == 1)
        else {
            return Err(Error::refused(format!(
                "`{}` of `join` is not one string or number",
                query.text
            ))
            .hint("Narrow the path."));
        };
        budget::add_bytes(piece.len())?;
        text += piece;
        is_secret |= root.secrets_above(&path.key("")).next().is_some();
    }
    Ok(Some(if is_secret {
        Json::secret(text.into(), Form::Best)
    } else {
        text.into()
    }))
}

fn reshape_each(
    root: &mut Json,
    paths: Vec<PropertyPath>,
    reshape: impl Fn(&Json) -> Result<Reshaped>,
) -> Result<()> {
    let mut emptied = Vec::new();
    for path in paths.into_iter().rev() {
        match reshape(opened(root, &path)?).map_err(|error| error.at(root.public_part(&path)))? {
            Reshaped::Kept => {}
            Reshaped::Removed => emptied.push(path),
            Reshaped::Text(text) => {
                if let Some(node) = root.at_mut(&path) {
                    node.replace_text(&text);
                }
            }
            Reshaped::Value(value) => put(root, &path, value)?,
        }
    }
    root.remove_all(&emptied);
    Ok(())
}

/// Items that the steps remove go together at the end, since each removal shifts all the rest.
fn each(
    steps: &[PropertyStep],
    root: &mut Json,
    paths: &[PropertyPath],
    remarks: &mut Vec<String>,
) -> Result<()> {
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
            run(step, root, path, remarks)?;
        }
    }
    root.remove_all(doomed);
    Ok(())
}

/// The key that a path of `step` seems to misspell, outside any secret.
pub fn typo_hint(step: &PropertyStep, root: &Json) -> Option<String> {
    let mut spelled_out = step.paths.iter().filter_map(Query::fixed_paths).flatten();
    spelled_out.find_map(|path| {
        if root.secrets_above(&path).next().is_some() {
            return None;
        }
        let missing = (0..path.len()).find(|at| root.at(&path[..=*at]).is_none())?;
        let key = path[missing].key()?;
        let keys = root
            .at(&path[..missing])?
            .members()
            .iter()
            .map(|member| member.key.as_str());
        let near = did_you_mean(
            key,
            keys.filter(|other| other.len().abs_diff(key.len()) < 3),
        )?;
        Some(format!("There is no `{key}`. {near}"))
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
        let skips_closed = query.is_search() && step.reads_values();
        for path in select(query, root, base)? {
            if skips_closed && opened(root, &path).is_err() {
                continue;
            }
            if step.only.is_empty() || step.only.contains(&opened(root, &path)?.json_type()) {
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

fn copy_or_move(
    step: &PropertyStep,
    root: &mut Json,
    base: &PropertyPath,
    sources: &[PropertyPath],
    to: &Query,
) -> Result<()> {
    let remove = matches!(step.action, Action::Move { .. });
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
    if let Some(value) = root.at(from) {
        budget::add_copies(value, targets.len().saturating_sub(usize::from(!stays)))?;
    }
    let values: Vec<Option<Json>> = targets.iter().map(|to| lift(root, from, to)).collect();
    let into_itself = targets.iter().any(|to| to.starts_with(from));
    if !stays && into_itself {
        put(root, from, Json::object([]))?;
    }
    for (to, value) in targets.iter().zip(values).rev() {
        if let Some(value) = value {
            put(root, to, value)?;
        }
    }
    if !stays && !into_itself {
        root.remove_all([from]);
    }
    Ok(())
}

fn inside_json(
    steps: &[PropertyStep],
    root: &mut Json,
    path: &PropertyPath,
    remarks: &mut Vec<String>,
) -> Result<()> {
    let place = root.public_part(path);
    let Some(text) = opened(root, path)?.as_str() else {
        return Ok(());
    };
    let old = Json::parse(text, Scope::default()).map_err(|_| {
        Error::refused(format!("{place} is a string that does not hold JSON"))
            .hint("Use `replace` for other text, or narrow the rule with `where`.")
    })?;
    let mut inner = old.clone();
    // Paths inside the string are part of its content.
    let is_secret = root.secrets_above(&path.key("")).next().is_some();
    let mut of_inner = Vec::new();
    run_all(steps, &mut inner, &mut of_inner).map_err(|error| {
        if is_secret {
            Error::refused(format!("a step failed inside the secret {place}"))
                .hint(error.all_hints())
        } else {
            error.at(&place)
        }
    })?;
    if !is_secret {
        remarks.extend(
            of_inner
                .iter()
                .map(|remark| format!("in {place}, {remark}")),
        );
    }
    if inner.holds_secret() {
        return Err(Error::refused(format!(
            "{place}: a secret cannot stand inside a JSON string"
        ))
        .hint("Use `mark-secret` on the string itself."));
    }
    if !old.same(&inner) {
        let (before, after) = old
            .source()
            .map_or(("", ""), |span| (span.before(), span.after()));
        let text = [before, &inner.write(&NoKeys, &Layout::default())?, after].concat();
        if let Some(node) = root.at_mut(path) {
            node.replace_text(&text);
        }
    }
    Ok(())
}

pub(crate) fn mark_secret(root: &mut Json, path: &PropertyPath) -> Result<()> {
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
    if bare && let Some(node) = root.at_mut(path) {
        *node = Json::secret(std::mem::take(node), Form::Best).lifted();
    }
    Ok(())
}
