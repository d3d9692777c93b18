//! Builds the scopes of CI: a pull request, and a push that has landed.

mod candidate;
mod checkout;
mod landed;
mod landing;

pub use candidate::{MergeCandidate, pull_request};
pub use checkout::{published_tip, require_commit};
pub use landed::{LandedPush, landed};
pub use landing::add_landing;
