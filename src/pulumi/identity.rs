//! Which stack of which backend a name means.

use std::path::{Path, PathBuf};

/// The parameters of a backend's URL that say where it is. The others say how to reach it.
const PLACING_PARAMETERS: [&str; 7] = [
    "dbname",
    "domain",
    "endpoint",
    "host",
    "port",
    "storage_account",
    "table",
];

#[derive(Clone)]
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

    /// The backend in one spelling, and without credentials. `project` is the folder of Pulumi.yaml.
    pub fn place(&self, cwd: Option<&Path>, project: &Path) -> String {
        let resolved = |path: &Path| Path::new(".").join(path).canonicalize().ok();
        let Some(root) = self.local_root(cwd).and_then(|root| resolved(&root)) else {
            return plain_url(self.backend());
        };
        // A backend in the project or in the home folder is the same one after that has moved.
        let bases = [
            (".", resolved(project)),
            ("~", std::env::home_dir().and_then(|it| resolved(&it))),
        ];
        let relative = bases
            .into_iter()
            .find_map(|(name, base)| Some(Path::new(name).join(root.strip_prefix(base?).ok()?)));
        plain_url(&format!("file://{}", relative.unwrap_or(root).display()))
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

fn plain_url(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    let scheme = scheme.to_lowercase().replace("postgresql", "postgres");
    let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let host = authority
        .rsplit('@')
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let usual_port = if scheme == "postgres" {
        ":5432"
    } else {
        ":443"
    };
    let address = format!("{}/{path}", host.trim_end_matches(usual_port));
    let mut placing: Vec<String> = query
        .split('&')
        .filter_map(|parameter| parameter.split_once('='))
        .filter(|(name, _)| PLACING_PARAMETERS.contains(name))
        .map(|(name, value)| {
            let value = value.to_lowercase().replace("%3a", ":").replace("%2f", "/");
            let bare = value
                .rsplit("://")
                .next()
                .and_then(|it| it.rsplit('@').next());
            format!("?{name}={}", bare.unwrap_or_default().trim_end_matches('/'))
        })
        .collect();
    placing.sort();
    format!(
        "{scheme}://{}{}",
        address.trim_end_matches('/'),
        placing.concat()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backend_has_one_spelling_and_two_backends_have_two() {
        let backends = [
            &[
                "postgres://db/state",
                "postgresql://me:one@DB:5432/state/?sslmode=disable",
                "postgres://db/state?password=two",
            ][..],
            &["postgres://db:5433/state"],
            &["postgres://db/state?table=other"],
            &["s3://state", "s3://state/?region=eu-west-1&awssdk=v2"],
            &["s3://state/team@shop"],
            &[
                "s3://state?endpoint=http://minio:9000&region=a",
                "s3://state?region=b&endpoint=minio%3A9000",
            ],
        ];
        for (at, spellings) in backends.iter().enumerate() {
            let plain = plain_url(spellings[0]);
            assert!(
                spellings.iter().all(|url| plain_url(url) == plain),
                "{plain}"
            );
            assert!(
                backends[..at]
                    .iter()
                    .all(|other| plain_url(other[0]) != plain),
                "{plain}"
            );
        }
    }
}
