//! The kinds of line in Pulumi's display.

use crate::pattern::Pattern;

/// The first line of a run: what it does, and to which stack.
pub static HEADER: Pattern = Pattern::new(
    r"^\s*(Previewing \w+|Updating|Refreshing|Destroying|Importing) \(([^()\s]+)\):?\s*$",
);
/// A resource's heading among the diagnostics.
pub static HEADING: Pattern = Pattern::new(r"^\s*([\w.-]+:[\w./:-]+) \((.*)\):\s*(.*)$");
/// A row of the progress display: a type, a name, and the rest.
pub static ROW: Pattern =
    Pattern::new(r"^[\s~+<>=│├└─-]*([\w.-]+:[\w./-]*:[\w.:-]+) +(\S+) +(.*)$");
/// The start of a row's rest: the step or its progress, and whether it failed.
pub static PROGRESS: Pattern =
    Pattern::new(r"^\*{0,2}([a-z]+)(?: replacement| original)?( failed)?");
pub static MESSAGE_IN_ROW: Pattern = Pattern::new(r"\b(?:error|warning): .*$");
pub static START: Pattern = Pattern::new(r"(?i)^\s*(?:(error|warning):\s*|(panic): )");
/// What ends a message.
pub static END: Pattern = Pattern::new(
    r"^\s*(?:(?:Resources|Outputs|Duration|Diagnostics|Policies):|goroutine \d+|@ \w+)",
);
/// What Pulumi prints only when a run is over.
pub static SUMMARY: Pattern = Pattern::new(r"^\s*(?:Resources|Duration|Diagnostics):");
