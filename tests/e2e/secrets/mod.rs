//! These tests cover finding and redacting secrets.

mod kinds;
mod leaks;
mod places;
