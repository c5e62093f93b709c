//! Who holds a stack, as far as that can be seen without trying to write.

use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use super::backend::{Backend, Folder, Storage, stem};
use crate::error::{Error, Result};
use crate::pulumi::Stack;
use crate::words::age;

/// Pulumi Cloud says only that there is one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct StackLock {
    pid: Option<i32>,
    username: String,
    hostname: String,
    timestamp: String,
}

impl StackLock {
    /// `None` unless it was taken on this host.
    pub fn is_holder_alive(&self) -> Option<bool> {
        is_running(&self.hostname, self.pid?)
    }

    /// A sentence.
    pub fn description(&self) -> String {
        let Some(pid) = self.pid else {
            return "An update holds this stack's lock.".to_owned();
        };
        let since = self.timestamp.parse::<Timestamp>().ok();
        let since = since.map(|time| format!(", {}", age(time, Timestamp::now())));
        let life = match self.is_holder_alive() {
            Some(true) => "That process is still running here.",
            Some(false) => "That is this host, and the process has ended.",
            None => "Whether it still runs cannot be seen from here.",
        };
        let Self {
            username, hostname, ..
        } = self;
        let since = since.unwrap_or_default();
        format!("{username} locked this stack on {hostname}, with process {pid}{since}. {life}")
    }
}

#[cfg(unix)]
fn is_running(host: &str, pid: i32) -> Option<bool> {
    use rustix::process::{Pid, test_kill_process};
    let is_here = rustix::system::uname().nodename().to_str() == Ok(host);
    let pid = Pid::from_raw(pid.max(0)).filter(|_| is_here)?;
    Some(test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn is_running(_: &str, _: i32) -> Option<bool> {
    None
}

pub fn locks_of(stack: &Stack) -> Result<Vec<StackLock>> {
    let identity = stack.identity_by_name()?;
    let Some(backend) = Backend::of(&identity, stack.cwd.as_deref())? else {
        let is_locked = is_listed_as_updating(stack, &identity.full_name)?;
        return Ok(Vec::from_iter(is_locked.then(StackLock::default)));
    };
    let (folder, mut names) = backend.own("locks")?;
    names.retain(|name| stem(name).is_some());
    names.sort();
    let read = |name: &String| {
        let bytes = backend.storage.read(&format!("{folder}{name}"))?;
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    };
    names.iter().map(read).collect()
}

/// `pulumi cancel` removes every lock, so it is run only while there is none but those that were `seen`.
pub fn release(stack: &Stack, seen: &[StackLock]) -> Result<()> {
    let now = locks_of(stack)?;
    if now.iter().any(|lock| !seen.contains(lock)) {
        return Err(
            Error::refused("another update has taken a lock since, so none was released")
                .hint("Run the command again, to see whose it is."),
        );
    }
    if now.is_empty() {
        return Ok(());
    }
    stack.succeed(&["cancel", "--yes"], &[]).map(drop)
}

/// Whether `file` is a local backend's own, `.pulumi/stacks/PROJECT/STACK.json`, and an update holds its stack.
pub fn is_locked_checkpoint(file: &Path) -> bool {
    let locked = || {
        let file = file.canonicalize().ok()?;
        let stacks = file.ancestors().find(|it| it.ends_with(".pulumi/stacks"))?;
        let (name, _) = file
            .strip_prefix(stacks)
            .ok()?
            .to_str()?
            .rsplit_once(".json")?;
        let name = name.replace('\\', "/");
        let locks = Folder(stacks.with_file_name("locks"));
        // An old backend has no organisation or project in its paths.
        let folders = [&format!("organization/{name}"), name.rsplit('/').next()?];
        let mut names = folders
            .into_iter()
            .flat_map(|it| locks.list(it).unwrap_or_default());
        Some(names.any(|name| stem(&name).is_some()))
    };
    locked().unwrap_or(false)
}

fn is_listed_as_updating(stack: &Stack, name: &str) -> Result<bool> {
    let short_name = name.rsplit('/').next().unwrap_or_default();
    Ok(stack.listing()?.items().iter().any(|entry| {
        [stack.name.as_str(), name, short_name].contains(&entry.text("name"))
            && entry
                .get("updateInProgress")
                .and_then(|flag| flag.as_bool())
                == Some(true)
    }))
}
