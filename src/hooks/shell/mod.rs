//! Works out which programs a shell command would run, without running it.
//!
//! [`calls`] parses the command and follows it as a shell would, keeping track of the working
//! directory and the variables. The result is a list of [`Call`]s.
//!
//! The following is done by a `Walker`. Its methods call each other recursively, as a script's
//! parts nest, and they are spread over these files:
//!
//! | File | Follows |
//! |---|---|
//! | `script` | Lists, pipelines, simple commands and redirections |
//! | `compound` | Groups, loops and conditionals |
//! | `expansion` | Quotes, variables and command substitutions |
//! | `parameters` | Arrays, and operators on a variable such as `${NAME#v}` |
//! | `dispatch` | Functions, builtins and nested shells |
//! | `wrappers` | Programs that run another program, such as `env` |
//! | `git` | Git's own options and its aliases |
//! | `powershell` | PowerShell, whose cmdlets become the POSIX calls that do the same |
//! | `cmd` | The line of `cmd /c` |

mod call;
mod cmd;
mod compound;
mod dispatch;
mod expansion;
mod files;
mod git;
mod git_call;
mod parameters;
mod parse;
mod powershell;
mod programs;
mod script;
mod search;
mod state;
mod walker;
mod windows;
#[cfg(test)]
mod windows_tests;
mod word;
mod wrappers;

pub use call::Call;
pub use git_call::GitCall;
pub use parse::{calls, calls_on_single_lines};
pub use programs::{PROGRAMS, package_name};
pub use search::{may_push, searchable, unquoted};
pub use windows::{comparable_path, native_path};
pub use word::Word;
