//! The project keeps to its own architecture, rules and manual.

mod layers;
mod manual;
