//! How a key of a recipe is declared. The declarations check a file at load, and give its JSON Schema.

/// What a key takes.
#[derive(Clone, Copy)]
pub enum ValueKind {
    Text,
    /// One text or a list of them.
    Texts,
    Flag,
    Count,
    Data,
    Word(&'static [&'static str]),
    Words(&'static [&'static str]),
    Keys(&'static [Key]),
    ListOf(&'static ValueKind),
    MapOf(&'static ValueKind),
    /// The first for a scalar or list, the second for a map.
    Either(&'static ValueKind, &'static ValueKind),
    Steps,
}

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub takes: ValueKind,
    pub required: bool,
    pub doc: &'static str,
}

pub const fn must(name: &'static str, takes: ValueKind, doc: &'static str) -> Key {
    Key {
        name,
        takes,
        required: true,
        doc,
    }
}

pub const fn may(name: &'static str, takes: ValueKind, doc: &'static str) -> Key {
    Key {
        name,
        takes,
        required: false,
        doc,
    }
}

pub const JSON_TYPES: &[&str] = &["string", "number", "boolean", "list", "object", "null"];
