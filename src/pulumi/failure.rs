//! What Pulumi said when it failed, and what to do about it.

use crate::secrets::credentials::without_credentials;
use crate::words::at_most;

/// What to do about a failure that Pulumi describes in these lines.
pub fn next_step(said: &[String]) -> &'static str {
    let mentions = |signs: &[&str]| {
        said.iter()
            .any(|line| signs.iter().any(|sign| line.contains(sign)))
    };
    if mentions(&["locked", "update is currently in progress"]) {
        "Wait for that update. If nothing is running, `pulumi cancel` releases the stack."
    } else if mentions(&["failed to load checkpoint", "unexpected end of JSON input"]) {
        "Import nothing yet, since that overwrites the backend's last good copy. `stackmend check STATE` looks for the copies."
    } else if mentions(&["PULUMI_ACCESS_TOKEN", "pulumi login", "not logged in"]) {
        "Run `pulumi login`."
    } else if mentions(&[
        "no stack named",
        "no Pulumi.yaml",
        "no current project",
        "pass the fully qualified name",
    ]) {
        "`pulumi stack ls` lists the stacks; --cwd names the project's folder."
    } else if mentions(&["passphrase"]) {
        "Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE to the stack's passphrase."
    } else {
        "Fix what Pulumi names, then run the command again."
    }
}

/// Pulumi's own words, without a panic's stack trace.
pub fn error_lines(stderr: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(stderr);
    let lines = text
        .lines()
        .take_while(|line| !line.starts_with("goroutine "))
        .map(str::trim)
        .filter(|line| !line.is_empty());
    at_most(20, lines.map(without_credentials))
}
