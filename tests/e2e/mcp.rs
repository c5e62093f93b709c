//! `stackmend mcp` on the real CLI, through the protocol's official Python client.

use crate::common::{BINARY, ROOT};
use crate::rig::Rig;

#[test]
fn the_official_client_cures_and_undoes_with_and_without_a_handshake() {
    let tools = std::env::var("STACKMEND_TOOLS").unwrap();
    for (mode, version) in [("legacy", "2025-11-25"), ("auto", "2026-07-28")] {
        let rig = Rig::drifted();
        rig.sh(&format!(
            "'{tools}/mcp/bin/python' '{ROOT}/tests/rig/mcp_client.py' '{BINARY}' {mode}"
        ))
        .ok()
        .says(&format!("{version}: 3 questions"))
        .says("Running `pulumi preview`");
        assert_eq!(rig.changes(""), 4);
    }
}
