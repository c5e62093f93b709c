//! A backend on this machine.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::storage::Storage;
use crate::error::{Error, Result};
use crate::state::read::input::{MAX_STATE_BYTES, read_file};

const MAX_RECORD_BYTES: u64 = 16 << 20;

pub struct Folder(pub PathBuf);

impl Storage for Folder {
    fn list(&self, folder: &str) -> Result<Vec<String>> {
        let path = self.0.join(folder);
        let entries = match path.read_dir() {
            Ok(entries) => entries.flatten(),
            Err(cause) if cause.kind() == ErrorKind::NotFound && !folder.is_empty() => {
                return Ok(Vec::new());
            }
            Err(cause) => return Err(Error::io("read", &self.0, cause)),
        };
        let files = entries.filter(|entry| !entry.path().is_dir());
        Ok(files
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect())
    }

    fn read(&self, key: &str) -> Result<Vec<u8>> {
        read_file(&self.0.join(key), MAX_STATE_BYTES)
    }

    fn read_records(&self, folder: &str, names: &[String]) -> Result<HashMap<String, Vec<u8>>> {
        let read = |name: &String| {
            let bytes = read_file(&self.0.join(folder).join(name), MAX_RECORD_BYTES);
            Some((name.clone(), bytes.ok()?))
        };
        Ok(names.iter().filter_map(read).collect())
    }
}
