//! A preview of what a deployment would do: with its flags, its variables and its own configuration values.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

use super::process::private_folder;
use super::stack::Stack;
use crate::error::{Error, Result};
use crate::interrupt::Deferral;
use crate::recipe::yaml::{MAX_RECIPE_BYTES, Node};
use crate::runs::preview::Preview;
use crate::state::read::input::read_text;

/// The flags of `pulumi up` that change its steps, which pulumi/actions has as inputs of the same names.
const SWITCHES: [&str; 4] = [
    "refresh",
    "run-program",
    "target-dependents",
    "exclude-dependents",
];
const LISTS: [&str; 3] = ["target", "exclude", "replace"];
const CONFIG_MAP: &str = "config-map";
/// Further flags that do so, and that Pulumi takes from `PULUMI_OPTION_*`.
const OTHER_FLAGS: [&str; 6] = [
    "target-replace",
    "config",
    "config-file",
    "config-path",
    "policy-pack",
    "policy-pack-config",
];

#[derive(Default)]
pub struct DeploymentOptions {
    flags: Vec<String>,
    config: Vec<ConfigValue>,
}

struct ConfigValue {
    key: String,
    value: String,
    is_secret: bool,
}

impl DeploymentOptions {
    /// As in a workflow, a list may be one text with commas or lines, and the map may be YAML in a text.
    pub fn read(file: &Path) -> Result<Self> {
        let name = file.display().to_string();
        let document = Node::parse(&name, &read_text(file, MAX_RECIPE_BYTES)?)?;
        let mut options = Self::default();
        for (key, value) in document.pairs()? {
            match key.text()? {
                flag if SWITCHES.contains(&flag) => {
                    options.flags.push(format!("--{flag}={}", value.flag()?))
                }
                flag if LISTS.contains(&flag) => {
                    for item in value.one_or_many() {
                        let urns = item
                            .text()?
                            .split([',', '\n'])
                            .map(str::trim)
                            .filter(|it| !it.is_empty());
                        options
                            .flags
                            .extend(urns.map(|urn| format!("--{flag}={urn}")));
                    }
                }
                CONFIG_MAP if value.is_map() => options.config = config_values(value)?,
                CONFIG_MAP => {
                    options.config = config_values(&Node::parse(CONFIG_MAP, value.text()?)?)?
                }
                other => {
                    return Err(key.unknown(
                        "option",
                        other,
                        [&SWITCHES[..], &LISTS, &[CONFIG_MAP]].concat(),
                    ));
                }
            }
        }
        Ok(options)
    }
}

fn config_values(map: &Node) -> Result<Vec<ConfigValue>> {
    let value_of = |(key, entry): &(Node, Node)| {
        let value = entry.require("value")?.to_plain_json()?;
        Ok(ConfigValue {
            key: key.text()?.to_owned(),
            value: value.to_text(),
            is_secret: entry.flag_at("secret")?,
        })
    };
    map.pairs()?.iter().map(value_of).collect()
}

fn variables() -> impl Iterator<Item = (String, OsString)> {
    let flags = SWITCHES.iter().chain(&LISTS).chain(&OTHER_FLAGS);
    let names =
        flags.map(|flag| format!("PULUMI_OPTION_{}", flag.replace('-', "_").to_uppercase()));
    names.filter_map(|name| env::var_os(&name).map(|value| (name, value)))
}

impl Stack {
    /// The values go into a copy of the configuration, so the project's own file stays as it is.
    pub fn preview_as_deployed(&self, options: &DeploymentOptions) -> Result<Preview> {
        let run = |stack: &Self| {
            let mut command = stack.preview_command()?;
            command.args(&options.flags).envs(variables());
            Self::run_preview(command)
        };
        if options.config.is_empty() {
            return run(self);
        }
        let _deferral = Deferral::start()?;
        let scratch = private_folder()?;
        let own = self
            .project()
            .and_then(|project| project.config_file(self.short_name()));
        let extension = own
            .as_ref()
            .and_then(|file| file.extension())
            .unwrap_or("yaml".as_ref());
        let copy = scratch.path().join("config").with_extension(extension);
        let text = match &own {
            Some(file) => fs::read(file).map_err(|cause| Error::io("read", file, cause))?,
            None => b"{}\n".to_vec(),
        };
        fs::write(&copy, text).map_err(|cause| Error::io("write to", &copy, cause))?;
        let stack = Self {
            config_file: Some(copy),
            ..self.clone()
        };
        for ConfigValue {
            key,
            value,
            is_secret,
        } in &options.config
        {
            let secrecy = if *is_secret {
                "--secret"
            } else {
                "--plaintext"
            };
            // Pulumi takes one line end off what it reads.
            stack.succeed(&["config", "set", secrecy, key], &[value, "\n"])?;
        }
        run(&stack)
    }
}
