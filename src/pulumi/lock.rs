//! Whether an update holds a stack, as far as that can be seen without trying to write.

use std::path::Path;

use crate::pulumi::Stack;

/// A local backend keeps its locks in a folder, and Pulumi Cloud lists them. A bucket's are not seen.
pub fn is_locked(stack: &Stack) -> bool {
    let Ok(identity) = stack.identity() else {
        return false;
    };
    match identity.local_root(stack.cwd.as_deref()) {
        Some(root) => has_lock_file(&root, &identity.full_name),
        None => is_listed_as_updating(stack, &identity.full_name),
    }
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
        let name = format!("organization/{}", name.replace('\\', "/"));
        Some(has_lock_file(stacks.parent()?.parent()?, &name))
    };
    locked().unwrap_or(false)
}

fn has_lock_file(root: &Path, name: &str) -> bool {
    let locks = root.join(".pulumi").join("locks");
    // An old backend has no organisation or project in its paths.
    let short_name = name.rsplit('/').next().unwrap_or_default();
    [name, short_name].iter().any(|folder| {
        let mut entries = locks
            .join(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        entries.any(|entry| {
            entry
                .path()
                .extension()
                .is_some_and(|extension| extension == "json")
        })
    })
}

fn is_listed_as_updating(stack: &Stack, name: &str) -> bool {
    let listed = stack.listing().unwrap_or_default();
    listed.items().iter().any(|entry| {
        let short_name = name.rsplit('/').next().unwrap_or_default();
        [stack.name.as_str(), name, short_name].contains(&entry.text("name"))
            && entry
                .get("updateInProgress")
                .and_then(|flag| flag.as_bool())
                == Some(true)
    })
}
