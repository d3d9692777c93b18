//! GitHub: the event that started a workflow, and the few things that steward asks of the API.

mod client;
pub mod comment;
pub mod event;
pub mod pulls;

pub use client::{Client, Failure};
