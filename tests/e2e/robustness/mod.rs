//! Steward survives faults, huge input and malformed input.

mod faults;
mod generated;
mod limits;
mod misread_files;
