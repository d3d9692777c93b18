//! `steward hook agent`.
//!
//! Its arguments are read here and not by clap, whose usage error exits 2: on every host that would block every command.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use crate::hooks::agent::{self, Flags};
use crate::hosts::Host;

/// None unless this is a host's call of `hook agent`.
pub fn run(arguments: &[OsString]) -> Option<ExitCode> {
    let words: Vec<_> = arguments
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy())
        .collect();
    let start = words.chunks(2).take_while(|pair| pair[0] == "-C").count() * 2;
    let own = words.get(start + 2..).filter(|own| {
        words[start] == "hook"
            && words[start + 1] == "agent"
            && !own.iter().any(|word| word == "--help" || word == "-h")
    })?;
    words[..start]
        .chunks(2)
        .for_each(|pair| drop(std::env::set_current_dir(&*pair[1])));

    let value = |flag: &str| {
        let separate = own
            .windows(2)
            .find(|pair| pair[0] == flag)
            .map(|pair| &*pair[1]);
        separate.or_else(|| {
            own.iter()
                .find_map(|word| word.strip_prefix(flag)?.strip_prefix('='))
        })
    };
    let flags = Flags {
        host: value("--host").and_then(Host::named),
        event: value("--event").map(str::to_owned),
        is_user_wide: own.iter().any(|word| word == "--user"),
        is_gate_only: own.iter().any(|word| word == "--gate-only"),
    };
    let Ok(reply) = std::panic::catch_unwind(|| agent::answer(&flags, std::io::stdin())) else {
        return Some(ExitCode::SUCCESS);
    };
    let _ = std::io::stdout().write_all(reply.stdout.as_bytes());
    let _ = std::io::stderr().write_all(reply.stderr.as_bytes());
    Some(ExitCode::from(reply.exit_code))
}
