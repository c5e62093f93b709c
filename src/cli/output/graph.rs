//! The resources' graph in DOT or Mermaid. A name is only ever a label, so none can become syntax.

use std::collections::BTreeSet;

use crate::state::graph::references::Link;
use crate::state::urn::displayed_type;
use crate::words::escape;
use crate::workflow::commands::listing::ResourceRow;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum GraphLanguage {
    Dot,
    Mermaid,
}

impl GraphLanguage {
    /// Each arrow leads from a resource to one that it needs.
    pub fn draw(self, rows: &[ResourceRow]) -> String {
        let mut lines = vec![
            match self {
                Self::Dot => "digraph stack {\n  rankdir=RL;\n  node [shape=box];",
                Self::Mermaid => "flowchart RL",
            }
            .to_owned(),
        ];
        for (at, row) in rows.iter().enumerate() {
            lines.push(self.node(
                at,
                &escape(&row.name),
                &escape(&displayed_type(&row.type_token)),
            ));
        }
        for (from, row) in rows.iter().enumerate() {
            let edges: BTreeSet<(usize, &str)> = row
                .needs
                .iter()
                .map(|(to, link)| (*to, label(*link)))
                .collect();
            lines.extend(
                edges
                    .into_iter()
                    .map(|(to, label)| self.edge(from, to, label)),
            );
        }
        if matches!(self, Self::Dot) {
            lines.push("}".to_owned());
        }
        lines.join("\n") + "\n"
    }

    fn node(self, at: usize, name: &str, kind: &str) -> String {
        match self {
            Self::Dot => format!("  n{at} [label=\"{}\\n{}\"];", for_dot(name), for_dot(kind)),
            Self::Mermaid => format!(
                "  n{at}[\"{}<br>{}\"]",
                for_mermaid(name),
                for_mermaid(kind)
            ),
        }
    }

    fn edge(self, from: usize, to: usize, label: &str) -> String {
        match (self, label) {
            (Self::Dot, "") => format!("  n{from} -> n{to};"),
            (Self::Dot, _) => format!("  n{from} -> n{to} [style=dashed, label=\"{label}\"];"),
            (Self::Mermaid, "") => format!("  n{from} --> n{to}"),
            (Self::Mermaid, _) => format!("  n{from} -.->|{label}| n{to}"),
        }
    }
}

/// A dependency's arrow has none.
fn label(link: Link) -> &'static str {
    if matches!(link, Link::Dependency | Link::PropertyDependency) {
        ""
    } else {
        link.noun()
    }
}

fn for_dot(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}

fn for_mermaid(text: &str) -> String {
    let spell = |c: char| {
        if c.is_alphanumeric() || " -_.:/".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    text.chars().map(spell).collect()
}
