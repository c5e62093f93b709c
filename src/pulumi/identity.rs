//! Which stack of which backend a name means.

use std::path::{Path, PathBuf};

pub struct StackIdentity {
    /// As `pulumi whoami` gives it. For Pulumi Cloud it is the console's, and may end in the user's
    /// name. It is empty for a self-hosted one whose console Pulumi cannot guess.
    pub url: String,
    pub user: String,
    /// `[ORGANISATION/]PROJECT/STACK`, or the stack alone if nothing tells its project.
    pub full_name: String,
}

impl StackIdentity {
    pub fn is_cloud(&self) -> bool {
        self.url.is_empty() || self.url.starts_with("https://") || self.url.starts_with("http://")
    }

    /// The backend's URL, the same for all who use it.
    pub fn backend(&self) -> &str {
        let without_user = self.url.strip_suffix(&format!("/{}", self.user));
        without_user
            .filter(|_| self.is_cloud())
            .unwrap_or(&self.url)
    }

    /// The folder of a local backend, for a `pulumi` that runs in `cwd`.
    pub fn local_root(&self, cwd: Option<&Path>) -> Option<PathBuf> {
        let location = self.url.strip_prefix("file://")?.split('?').next()?;
        Some(match location.strip_prefix('~') {
            Some(rest) => std::env::home_dir()?.join(rest.trim_start_matches('/')),
            None => cwd.unwrap_or(Path::new("")).join(location),
        })
    }

    pub fn stack(&self) -> &str {
        self.full_name.rsplit('/').next().unwrap_or_default()
    }

    pub fn project(&self) -> Option<&str> {
        self.full_name.rsplit('/').nth(1)
    }
}
