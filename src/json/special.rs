//! The signatures and markers that give a property value a special meaning to Pulumi.

/// The key that makes an object special.
pub const SIGNATURE_KEY: &str = "4dabf18193072939515e22adb298388d";
pub const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
pub const RESOURCE_REFERENCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
pub const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
pub const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
pub const BYTE_STRING: &str = "803fd3297a5875dc03ca845dda5d2a98";
pub const FLOAT: &str = "8ad145fe-0d11-4827-bfd7-1abcbf086f5c";

/// Stands for a value that a preview does not know yet.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/// Stands for a secret in a preview, and in this tool's reports.
pub const MASK: &str = "[secret]";

/// Whether `text` is a marker that belongs in a preview and never in a state.
pub fn is_marker(text: &str) -> bool {
    text == UNKNOWN || text == MASK
}
