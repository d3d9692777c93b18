//! The `steward` binary.

fn main() -> std::process::ExitCode {
    git_steward::run()
}
