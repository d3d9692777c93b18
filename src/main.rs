//! The `steward` binary starts here.

fn main() -> std::process::ExitCode {
    git_steward::run()
}
