//! These tests cover the command line itself.

mod check;
mod generate;
