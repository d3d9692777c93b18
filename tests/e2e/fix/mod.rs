//! These tests cover `steward fix`, and the advice that leads to it.

mod advice;
mod fixture;
mod folding;
mod messages;
mod pages;
mod property;
mod refs;
mod release;
mod safety;
mod secrets;
