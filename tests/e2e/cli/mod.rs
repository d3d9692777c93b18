//! These tests cover the command line itself.

mod check;
mod explain;
mod generate;
mod help;
mod logging;
mod output;
