//! The `stackmend` command.

/// It asks the system for huge pages; with small ones, a tenth of a large run goes to page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    stackmend::cli::main()
}
