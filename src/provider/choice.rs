//! Another version of a provider than the state's, as `--upgrade` names it.

use std::fmt;
use std::str::FromStr;

use semver::Version;

#[derive(Clone, Debug)]
pub struct PluginChoice {
    pub package: String,
    pub release: Release,
}

#[derive(Clone, Debug)]
pub enum Release {
    Version(Version),
    /// A Terraform provider's file, for the general bridge, from the project's folder.
    File(String),
}

impl FromStr for PluginChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (package, release) = text
            .split_once('@')
            .filter(|(package, _)| !package.is_empty())
            .ok_or("write the package and the version, as in aws@7.0.0")?;
        let release = match Version::parse(release.trim_start_matches('v')).ok() {
            Some(version) => Release::Version(version),
            None if release.contains(['/', '\\']) => Release::File(release.to_owned()),
            None => {
                return Err(
                    "give the whole version, as in aws@7.0.0; `pulumi plugin ls` lists those installed"
                        .to_owned(),
                );
            }
        };
        Ok(Self {
            package: package.to_owned(),
            release,
        })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(version) => version.fmt(f),
            Self::File(path) => f.write_str(path),
        }
    }
}

/// As the flag takes it.
impl fmt::Display for PluginChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.package, self.release)
    }
}
