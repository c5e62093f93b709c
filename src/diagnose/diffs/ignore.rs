//! The `ignoreChanges` option, as each of Pulumi's languages spells it.

use crate::json::literal;

/// `runtime` is from Pulumi.yaml; without one, the option is given as TypeScript has it.
pub fn option(runtime: &str, path: &str) -> String {
    let path = literal(path);
    match runtime {
        "python" => format!("opts=pulumi.ResourceOptions(ignore_changes=[{path}])"),
        "go" => format!("pulumi.IgnoreChanges([]string{{{path}}})"),
        "dotnet" => format!("new CustomResourceOptions {{ IgnoreChanges = {{ {path} }} }}"),
        "java" => format!("CustomResourceOptions.builder().ignoreChanges({path}).build()"),
        "yaml" => format!(
            "options: {{ignoreChanges: [{}]}}",
            path.replace("${", "$${")
        ),
        _ => format!("{{ ignoreChanges: [{path}] }}"),
    }
}
