//! Renders the advice on adding a file.

use crate::forest::greenwood::PlantingAdvice;
use crate::output::sheet::Sheet;

/// Returns the report of `steward forest greenwood`.
pub fn sheet(advice: &PlantingAdvice) -> Sheet {
    let path = &advice.path;
    let season = advice.season.name();
    let verb = if advice.is_allowed() {
        "may"
    } else {
        "should not"
    };

    let mut sheet = Sheet::new(format!(
        "Greenwood: {path} {verb} be planted, in a {season} season"
    ));
    sheet.section("Against it", &advice.objections);
    sheet.section("To weigh", &advice.cautions);
    sheet
}
