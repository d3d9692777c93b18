//! These tests cover providers, which are the user's own commands that add to an agent's context.

mod commands;
mod recipes;
mod server;
