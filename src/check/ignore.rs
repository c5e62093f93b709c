//! The `ignoreChanges` option, as each of Pulumi's languages spells it.

use crate::json::literal;

/// `runtime` is from Pulumi.yaml; without one, the option is given as TypeScript has it.
pub fn option(runtime: &str, paths: &[String]) -> Option<String> {
    if paths.is_empty() {
        return None;
    }
    let literals: Vec<String> = paths.iter().map(|path| literal(path)).collect();
    let path = literals.join(", ");
    Some(match runtime {
        "python" => format!("opts=pulumi.ResourceOptions(ignore_changes=[{path}])"),
        "go" => format!("pulumi.IgnoreChanges([]string{{{path}}})"),
        "dotnet" => format!("new CustomResourceOptions {{ IgnoreChanges = {{ {path} }} }}"),
        "java" => format!("CustomResourceOptions.builder().ignoreChanges({path}).build()"),
        "yaml" => format!(
            "options: {{ignoreChanges: [{}]}}",
            path.replace("${", "$${")
        ),
        _ => format!("{{ ignoreChanges: [{path}] }}"),
    })
}
