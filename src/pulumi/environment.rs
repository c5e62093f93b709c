//! The variables of a stack's ESC environments, which Pulumi gives to each plugin.

use super::project::{Project, yaml};
use super::stack::Stack;
use crate::error::{Error, Result};
use crate::json::Json;

/// None, if the stack's configuration names no environment. Of two with one name, the later counts.
pub fn variables(stack: &Stack, project: &Project) -> Result<Vec<(String, String)>> {
    let config = project
        .config_file(stack.short_name())
        .and_then(|file| yaml(&file));
    let Some((config, own)) = config
        .as_ref()
        .and_then(|it| Some((it, it.get("environment")?)))
    else {
        return Ok(Vec::new());
    };
    let values = own.get("values");
    if values.is_some_and(|it| it.get("environmentVariables").or(it.get("files")).is_some()) {
        return Err(Error::refused(
            "its configuration has variables of its own, which only Pulumi can evaluate",
        ));
    }
    let names = config
        .items_at("environment")
        .iter()
        .chain(own.items_at("imports"));
    let names: Vec<&str> = names
        .filter(|it| it.get("imports").or(it.get("values")).is_none())
        .map(|it| it.text())
        .collect::<Result<_>>()?;
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let identity = stack.identity()?;
    let organisation = identity.full_name.split('/').next().unwrap_or_default();
    let mut variables = Vec::new();
    for name in names {
        let home = if name.contains('/') { "" } else { "default/" };
        let name = format!("{organisation}/{home}{name}");
        let opened = stack
            .unnamed()
            .json(&["env", "open", &name, "--format=json"])?;
        if opened.get("files").is_some_and(|it| !it.is_empty()) {
            return Err(Error::refused(format!(
                "`{name}` has files, which stackmend does not write"
            )));
        }
        let all = opened
            .get("environmentVariables")
            .map_or(&[][..], Json::members);
        variables.extend(
            all.iter()
                .map(|it| (it.key.to_string(), it.value.to_text())),
        );
    }
    Ok(variables)
}
