//! These tests cover `steward memory`, and the lessons that come from blocked pushes. Ranking and
//! parsing have unit tests in `src/memory`.

mod damage;
mod entries;
mod fixture;
mod import;
mod lessons;
