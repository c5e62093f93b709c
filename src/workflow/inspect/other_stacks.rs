//! Reading the stacks that may own a stack's objects too: its project's, and those that it has traded resources with.

use super::fleet::Fleet;
use super::load::{Loaded, pulumi_passphrase};
use super::source::StateSource;
use crate::error::Result;
use crate::facts::owners::OtherStacks;
use crate::pulumi::Stack;
use crate::state::State;
use crate::store::file::Target;
use crate::workflow::context::Context;
use crate::workflow::write::destination::store_of_stack;

const STACKS_AT_ONCE: u8 = 4;

/// They are read once, when something first hangs on them.
pub fn other_stacks<'l>(context: Context<'_>, loaded: &'l Loaded) -> &'l OtherStacks {
    let read = || read_other_stacks(context, &loaded.source);
    loaded.other_stacks.get_or_init(read)
}

pub fn read_other_stacks(context: Context<'_>, source: &StateSource) -> OtherStacks {
    let mut others = OtherStacks::default();
    let mut sources = Vec::new();
    if let Some(own) = source.stack() {
        let list = || Fleet::of_project(own.cwd.as_deref(), &[]);
        match context.with_spinner("Listing the stacks", list) {
            Ok(fleet) => {
                let is_other = |stack: &Stack| stack.short_name() != own.short_name();
                sources.extend(
                    fleet
                        .stacks
                        .into_iter()
                        .filter(is_other)
                        .map(StateSource::Stack),
                );
            }
            Err(error) => others.unread.push(format!(
                "The project's other stacks could not be listed: {}.",
                error.message()
            )),
        }
    }
    for partner in partners(context, source).unwrap_or_default() {
        if sources.iter().all(|it| it.location() != partner.location()) {
            sources.push(partner);
        }
    }
    let states = context.each("Reading the other stacks", STACKS_AT_ONCE, &sources, read);
    for (other, state) in sources.iter().zip(states) {
        let name = match other {
            StateSource::Stack(stack) if !stack.is_named_with_folder => stack.name.clone(),
            _ => other.name(),
        };
        match state {
            Ok(state) => others.states.push((name, state)),
            Err(_) => others.unread.push(format!(
                "`{name}` could not be read, and may own some of these objects."
            )),
        }
    }
    others
}

/// The other ends of the moves that the journal has.
fn partners(context: Context<'_>, source: &StateSource) -> Result<Vec<StateSource>> {
    let store = match source {
        StateSource::Stack(stack) => store_of_stack(context, stack, None)?,
        StateSource::File(path) if path.is_file() => {
            Target::with_history(path, context.backup_dir)?.store
        }
        StateSource::File(_) | StateSource::Stdin => return Ok(Vec::new()),
    };
    let entries = store.history(None)?.entries;
    let halves = entries
        .iter()
        .filter_map(|entry| entry.about.other_half.as_ref());
    let partners = halves.map(|half| source.other_end(half));
    // A file that is gone was an export, which the user has put away.
    Ok(partners
        .filter(|it| !matches!(it, StateSource::File(path) if !path.exists()))
        .collect())
}

fn read(source: &StateSource) -> Result<State> {
    let state = match source.stack() {
        Some(stack) => stack.export()?,
        None => State::from_bytes(source.bytes()?)?,
    };
    Ok(state.with_passphrase_if(pulumi_passphrase()?.as_ref()))
}
