//! These tests hold the project itself to what its manual says.

mod getting_started;
mod imports;
mod layers;
mod manual;
