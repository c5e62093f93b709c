//! A table of PostgreSQL, through `psql`. Each row has a key, and the object in Base64.

use std::collections::HashMap;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::DeserializeOwned;

use super::address::Address;
use super::storage::{Storage, names_in};
use super::tool;
use crate::error::{Error, Result};

pub struct Postgres {
    address: Address,
    table: String,
}

impl Postgres {
    pub fn at(address: Address) -> Result<Self> {
        let table = address
            .parameter("table")
            .unwrap_or("pulumi_state")
            .to_owned();
        if !table
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
        {
            return Err(Error::input("the backend's `table` is not a plain name")
                .hint("Check the backend's URL."));
        }
        Ok(Self { address, table })
    }

    /// The password stays off the command line.
    fn select<T: DeserializeOwned + Default>(&self, what: &str, condition: &str) -> Result<T> {
        let Address {
            user, host, path, ..
        } = &self.address;
        let mut query = form_urlencoded::Serializer::new(String::new());
        let parameters = self.address.parameters.iter();
        query.extend_pairs(parameters.filter(|(name, _)| name != "table" && name != "password"));
        let login = user.as_ref().map(|it| format!("{it}@")).unwrap_or_default();
        let url = format!(
            "postgresql://{login}{host}/{path}?{}",
            query.finish().replace('+', "%20")
        );
        let statement = format!("select {what} from {} where {condition}", self.table);
        let mut command = Command::new("psql");
        command.args([
            "-XAtqw",
            "--set=ON_ERROR_STOP=1",
            "-c",
            "begin read only",
            "-c",
            &statement,
        ]);
        let password = self
            .address
            .password
            .as_deref()
            .or(self.address.parameter("password"));
        command.envs(password.map(|it| ("PGPASSWORD", it))).arg(url);
        tool::json(&mut command)
    }

    /// The key as SQL, in a form that needs no escapes.
    fn literal(&self, key: &str) -> String {
        let encoded = BASE64_STANDARD.encode(self.address.key(key));
        format!("convert_from(decode('{encoded}', 'base64'), 'UTF8')")
    }

    fn objects(&self, condition: &str) -> Result<HashMap<String, Vec<u8>>> {
        let rows: HashMap<String, Option<String>> =
            self.select("json_object_agg(key, data->>'data')", condition)?;
        // What is not Base64 is a damaged object, and is handed on as it is.
        let decoded = |text: String| BASE64_STANDARD.decode(&text).unwrap_or(text.into_bytes());
        Ok(rows
            .into_iter()
            .map(|(key, text)| (key, decoded(text.unwrap_or_default())))
            .collect())
    }
}

impl Storage for Postgres {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let condition = format!("strpos(key, {}) = 1", self.literal(folder));
        let keys: Vec<String> = self.select("json_agg(key)", &condition)?;
        Ok(names_in(&self.address.key(folder), keys))
    }

    fn read(&self, key: &str) -> Result<Vec<u8>> {
        let found = self.objects(&format!("key = {}", self.literal(key)))?;
        let missing = || Error::input(format!("the backend has no {key}")).hint("Check the name.");
        found.into_values().next().ok_or_else(missing)
    }

    fn read_records(&self, folder: &str, _: &[String]) -> Result<HashMap<String, Vec<u8>>> {
        let condition = format!(
            "strpos(key, {}) = 1 and key like '%.history.json%'",
            self.literal(folder)
        );
        let name = |key: String| key.rsplit('/').next().unwrap_or_default().to_owned();
        Ok(self
            .objects(&condition)?
            .into_iter()
            .map(|(key, bytes)| (name(key), bytes))
            .collect())
    }
}
