//! The ids that the user gives, each as `NAME=ID`.

use std::collections::HashMap;

use super::wanted::{Wanted, WantedKind};
use crate::error::{Error, Result};
use crate::prose::prose;
use crate::state::urn::Urn;
use crate::words::{at_most, did_you_mean};

/// The id that says that a resource has no object.
pub const NO_OBJECT: &str = "none";

/// Those that have not met their resource yet. One that a program declares from another's outputs shows only at a later level.
pub struct GivenIds<'a> {
    unmet: Vec<&'a str>,
    names: Vec<String>,
}

impl<'a> GivenIds<'a> {
    pub fn new(given: &'a [String]) -> Result<Self> {
        match given.iter().find(|pair| {
            pair.split_once('=')
                .is_none_or(|(name, id)| name.is_empty() || id.is_empty())
        }) {
            Some(pair) => Err(
                Error::input(format!("--map {pair} is not NAME=ID")).hint(prose!(
                    "Give the id that `pulumi import` would take, or {} where there is no object.",
                    format!("`{NO_OBJECT}`")
                )),
            ),
            None => Ok(Self {
                unmet: given.iter().map(String::as_str).collect(),
                names: Vec::new(),
            }),
        }
    }

    pub fn meet(&mut self, wanted: &[Wanted], ids: &mut HashMap<Urn, String>) -> Result<()> {
        self.names
            .extend(wanted.iter().map(|it| it.urn.name().to_owned()));
        for pair in std::mem::take(&mut self.unmet) {
            let id_for = |it: &Wanted| {
                [it.urn.as_str(), it.urn.name()]
                    .iter()
                    .find_map(|name| pair.strip_prefix(name)?.strip_prefix('='))
            };
            let mut named: Vec<(&Wanted, &str)> = wanted
                .iter()
                .filter_map(|it| Some((it, id_for(it)?)))
                .collect();
            if named.iter().any(|(it, _)| it.kind() == WantedKind::Object) {
                named.retain(|(it, _)| it.kind() == WantedKind::Object);
            }
            match named[..] {
                [] => self.unmet.push(pair),
                [(only, id), ..]
                    if only.kind() != WantedKind::Object
                        && (only.kind(), id) != (WantedKind::Generated, NO_OBJECT) =>
                {
                    return Err(Error::refused(format!(
                        "{} has no object in any cloud",
                        only.urn.label()
                    ))
                    .hint("If you have a generated value, `pulumi import` can bring it back."));
                }
                [(only, id)] => {
                    if ids
                        .insert(only.urn.clone(), id.to_owned())
                        .is_some_and(|other| other != id)
                    {
                        return Err(Error::input(format!(
                            "--map gives {} two ids",
                            only.urn.label()
                        ))
                        .hint("Give one."));
                    }
                }
                _ => {
                    return Err(Error::input(format!(
                        "{} resources have the name `{}`",
                        named.len(),
                        named[0].0.urn.name()
                    ))
                    .with_details(at_most(10, named.iter().map(|(it, _)| it.urn.to_string())))
                    .hint("Give --map one of these URNs in place of the name."));
                }
            }
        }
        Ok(())
    }

    /// The id is not repeated: one that is given for the wrong resource may be a secret.
    pub fn refuse_unmet(&self) -> Result<()> {
        let Some((name, _)) = self.unmet.first().and_then(|pair| pair.split_once('=')) else {
            return Ok(());
        };
        let hint = did_you_mean(name, self.names.iter().map(String::as_str));
        Err(Error::input(format!(
            "--map names `{name}`, and that is not being created"
        ))
        .hint(hint.unwrap_or_else(|| {
            "It takes the name of a pending create, or of a create in the preview.".to_owned()
        })))
    }
}
