//! These tests cover the steps and records of the forestry cycle.

mod branches;
mod canopy;
mod commands;
mod coppice;
mod damage;
mod files;
mod greenwood;
mod mycelium;
mod prescribe;
pub mod records;
mod seasons;
mod undergrowth;
mod updates;
mod user_text;
