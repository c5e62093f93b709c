//! Opening, sealing and masking secrets.

pub mod ciphers;
#[cfg(unix)]
pub mod leaks;
#[cfg(unix)]
pub mod secrecy;
