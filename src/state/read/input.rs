//! Bytes to text, for every file that the tool reads.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use super::wrong_input::OTHER_COPIES;
use crate::error::{Error, Result};
use crate::json::span::Span;
use crate::words::position;

/// The largest state or preview, after decompression.
pub const MAX_STATE_BYTES: u64 = 1 << 30;
/// From this size on, a state is worth backing up and comparing while other work goes on.
pub const LARGE: usize = 16 << 20;
/// How a backend may store its checkpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    fn decoder(self, bytes: &[u8]) -> std::io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
            Self::Zstd => Box::new(
                ruzstd::decoding::StreamingDecoder::new(bytes).map_err(std::io::Error::other)?,
            ),
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }
}

/// A file's bytes, and the text that they hold.
#[derive(Clone, Debug)]
pub struct Input {
    pub text: Span,
    pub compression: Option<Compression>,
    /// The bytes, where they are not simply the text.
    encoded: Option<Arc<Vec<u8>>>,
    sha256: Arc<OnceLock<String>>,
}

impl Input {
    /// Bytes that need not be text, such as a file that is about to be replaced.
    pub fn opaque(bytes: Vec<u8>) -> Self {
        let (text, encoded) = match String::from_utf8(bytes) {
            Ok(text) if !text.starts_with('\u{feff}') => (text, None),
            Ok(marked) => (String::new(), Some(marked.into_bytes())),
            Err(other) => (String::new(), Some(other.into_bytes())),
        };
        Self {
            text: Span::new(text),
            compression: None,
            encoded: encoded.map(Arc::new),
            sha256: Arc::default(),
        }
    }

    /// The text of a log, in which a program may have printed any bytes.
    pub fn lossy_text(bytes: Vec<u8>, limit: u64) -> Result<String> {
        let inflated = Compression::of(&bytes)
            .map(|compression| inflate(compression, &bytes, limit))
            .transpose()?;
        Ok(encoding_rs::UTF_8
            .decode(&inflated.unwrap_or(bytes))
            .0
            .into_owned())
    }

    pub fn decode(bytes: Vec<u8>, limit: u64) -> Result<Self> {
        let compression = Compression::of(&bytes);
        let inflated = compression
            .map(|compression| inflate(compression, &bytes, limit))
            .transpose()?;
        let plain = inflated.as_ref().unwrap_or(&bytes);
        within(plain.len() as u64, limit)?;
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(plain);
        if malformed {
            let place = position(
                &text,
                text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default(),
            );
            return Err(Error::input(format!(
                "{place}: the text is not valid {}",
                encoding.name()
            ))
            .hint(
                "Save the file as UTF-8, or write it again: `pulumi stack export --file FILE`.",
            ));
        }
        let as_is = matches!(text, Cow::Borrowed(text) if text.len() == plain.len());
        let converted = (!as_is).then(|| text.into_owned());
        let take = |utf8: Vec<u8>| String::from_utf8(utf8).unwrap_or_default();
        let (text, encoded) = match (converted, inflated) {
            (Some(text), _) => (text, Some(bytes)),
            (None, Some(inflated)) => (take(inflated), Some(bytes)),
            (None, None) => (take(bytes), None),
        };
        Ok(Self {
            text: Span::new(text),
            compression,
            encoded: encoded.map(Arc::new),
            sha256: Arc::default(),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        self.encoded
            .as_ref()
            .map_or(self.text.as_bytes(), |bytes| bytes)
    }

    /// The hash of the bytes, worked out when it is first asked for.
    pub fn sha256(&self) -> &str {
        self.sha256.get_or_init(|| sha256([self.bytes()]))
    }

    /// Whether the bytes are plain UTF-8, the only encoding that Pulumi reads.
    pub fn is_plain(&self) -> bool {
        self.encoded.is_none()
    }
}

/// Reads a file of at most `limit` bytes.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|cause| Error::io("read", path, cause))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    within(size, limit).map_err(|error| error.at(path.display()))?;
    read_all(file, size, limit, path)
}

/// Reads a text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let input =
        Input::decode(read_file(path, limit)?, limit).map_err(|error| error.at(path.display()))?;
    Ok(input.text.to_string())
}

/// Reads a stream of at most `limit` bytes, with room for `expected` of them made at once.
pub fn read_all(reader: impl Read, expected: u64, limit: u64, name: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let room = bytes
        .try_reserve_exact(usize::try_from(expected).unwrap_or_default())
        .map_err(std::io::Error::from);
    room.and_then(|()| reader.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| match cause.kind() {
            std::io::ErrorKind::OutOfMemory => Error::input(format!(
                "{}: there is not enough memory to hold it",
                name.display()
            ))
            .hint(
                "Check that this is the right file. A state needs up to twice its size in memory.",
            ),
            _ => Error::io("read", name, cause),
        })?;
    within(bytes.len() as u64, limit).map_err(|error| error.at(name.display()))?;
    Ok(bytes)
}

/// Measures before it allocates, so that a small file that inflates without end costs no memory.
fn inflate(compression: Compression, bytes: &[u8], limit: u64) -> Result<Vec<u8>> {
    let data = format!("the {} data", compression.name());
    let damaged = |cause: std::io::Error| {
        Error::input(format!("{data} is damaged or cut short: {cause}"))
            .hint(OTHER_COPIES)
            .caused_by(cause)
    };
    let decoder = || compression.decoder(bytes).map_err(damaged);
    let size =
        std::io::copy(&mut decoder()?.take(limit + 1), &mut std::io::sink()).map_err(damaged)?;
    within(size, limit)?;
    read_all(decoder()?, size, limit, Path::new(&data))
}

fn within(size: u64, limit: u64) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    let limit = if limit >= 1 << 30 {
        format!("{} GiB", limit >> 30)
    } else {
        format!("{} MiB", limit >> 20)
    };
    Err(
        Error::input(format!("it holds more than the limit of {limit}"))
            .hint("Check that this is the right file."),
    )
}

/// The SHA-256, in hexadecimal, of `pieces` one after another.
pub fn sha256<P: AsRef<[u8]>>(pieces: impl IntoIterator<Item = P>) -> String {
    let mut hasher = Sha256::new();
    for piece in pieces {
        hasher.update(piece);
    }
    hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
