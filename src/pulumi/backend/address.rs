//! The parts of a backend's URL.

use percent_encoding::percent_decode_str;

pub struct Address {
    pub scheme: String,
    /// As the URL spells it.
    pub user: Option<String>,
    pub password: Option<String>,
    /// A bucket, a container, or a server with its port.
    pub host: String,
    /// As the URL spells it, without its slashes at either end.
    pub path: String,
    pub parameters: Vec<(String, String)>,
}

impl Address {
    pub fn of(url: &str) -> Self {
        let (scheme, rest) = url.split_once("://").unwrap_or((url, ""));
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = place.split_once('/').unwrap_or((place, ""));
        let (login, host) = authority.rsplit_once('@').unzip();
        let password = login.and_then(|it| Some(decoded(it.split_once(':')?.1)));
        Self {
            scheme: scheme.to_lowercase(),
            user: login.and_then(|it| it.split(':').next()).map(str::to_owned),
            password,
            host: host.unwrap_or(authority).to_owned(),
            path: path.trim_matches('/').to_owned(),
            parameters: form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect(),
        }
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let mut all = self.parameters.iter();
        all.find(|(own, _)| own == name)
            .map(|(_, value)| value.as_str())
    }

    /// Pulumi puts the URL's path before each key.
    pub fn key(&self, key: &str) -> String {
        match self.path.as_str() {
            "" => key.to_owned(),
            path => format!("{}/{key}", decoded(path)),
        }
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
