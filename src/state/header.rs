//! A resource's header, built from the fields that a scan found.

use serde::de::IgnoredAny;

use super::graph::references::{self, Reference};
use super::read::scan::Scan;
use super::read::{fast_scan, serde_scan};
use super::schema::fields::{self, RESOURCE};
use super::schema::violations::{Inspection, Violation, ViolationKind};
use super::urn::Urn;
use crate::json::path::PropertyPath;
use crate::json::span::Span;
use crate::json::{Json, Scope};

/// The few fields that say what a resource is and what it needs. They are read for every resource.
#[derive(Debug, Default)]
pub struct ResourceHeader {
    pub text: Span,
    pub urn: Urn,
    pub type_token: String,
    pub id: String,
    pub custom: bool,
    pub delete: bool,
    pub protect: bool,
    pub external: bool,
    pub retain: bool,
    pub pending_replacement: bool,
    pub taint: bool,
    /// The engine makes it from a snippet in the state, not from the program.
    pub from_snippet: bool,
    /// It is a view or an extension's resource, so another package's provider may manage it.
    pub borrows_provider: bool,
    /// The references outside its properties.
    pub links: Vec<Reference>,
    pub violations: Vec<Violation>,
    /// Its properties hold special values, markers or repeated keys.
    pub needs_inspection: bool,
    pub too_deep: bool,
}

impl ResourceHeader {
    /// The header of `text`, which must be valid JSON.
    pub fn read(text: &Span) -> Self {
        let scan = fast_scan::scan(text).unwrap_or_else(|| serde_scan::scan(text));
        Self::from_scan(text, scan)
    }

    /// The header of `text`, or `None` if it is not valid JSON.
    pub fn try_read(text: &Span) -> Option<Self> {
        if let Some(scan) = fast_scan::scan(text) {
            return Some(Self::from_scan(text, scan));
        }
        serde_json::from_str::<IgnoredAny>(text).ok()?;
        Some(Self::from_scan(text, serde_scan::scan(text)))
    }

    fn from_scan(text: &Span, scan: Scan<'_>) -> Self {
        let mut header = Self {
            text: text.clone(),
            needs_inspection: scan.needs_inspection,
            too_deep: scan.too_deep,
            ..Self::default()
        };
        let mut members = Vec::with_capacity(scan.fields.len());
        for field in &scan.fields {
            let value = field
                .value
                .map(|value| Json::lazy(text.of(value), Scope::default()));
            if let Some(value) = &value
                && let Some((name, shape)) = fields::lookup(RESOURCE, &field.key)
                && !shape.holds_properties()
            {
                header.take_field(name, value);
            }
            members.push((&*field.key, value));
        }
        let members = members.iter().map(|(key, value)| (*key, value.as_ref()));
        header.violations = Inspection::of(RESOURCE, members).violations;
        if let Some(cause) = scan.undecodable {
            header.violations.push(Violation {
                path: PropertyPath::default(),
                kind: ViolationKind::Undecodable { cause },
            });
        }
        header
    }

    fn take_field(&mut self, field: &str, value: &Json) {
        let text = || value.as_str().unwrap_or_default();
        let flag = || value.as_bool() == Some(true);
        match field {
            "urn" => self.urn = Urn::new(text()),
            "type" => self.type_token = text().to_owned(),
            "id" => self.id = text().to_owned(),
            "custom" => self.custom = flag(),
            "delete" => self.delete = flag(),
            "protect" => self.protect = flag(),
            "external" => self.external = flag(),
            "retainOnDelete" => self.retain = flag(),
            "pendingReplacement" => self.pending_replacement = flag(),
            "taint" => self.taint = flag(),
            "snippetID" => self.from_snippet = !text().is_empty(),
            "viewOf" | "extensionRef" => self.borrows_provider |= !text().is_empty(),
            _ => {}
        }
        references::in_field(field, value, &mut self.links);
    }
}
