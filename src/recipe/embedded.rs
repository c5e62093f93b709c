//! The files under `recipes/`, which `build.rs` puts into the program.

pub struct Embedded {
    /// Its folder: a provider's name, or a theme.
    pub group: &'static str,
    pub name: &'static str,
    pub text: &'static str,
}

pub const EMBEDDED: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/recipes.rs"));
