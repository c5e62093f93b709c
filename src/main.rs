//! The `stackmend` command.

fn main() -> std::process::ExitCode {
    stackmend::cli::main()
}
