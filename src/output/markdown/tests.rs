//! These tests render summaries that no run is needed for: old ones, huge ones and forged ones.

use serde_json::json;

use super::*;
use crate::reports::review_summary::{
    CarriedSecrets, ReviewItem, ReviewPlace, Shipment, ShipmentLine,
};

const WEB_URL: &str = "https://example.invalid/team/app";

fn comment(summary: &ReviewSummary) -> String {
    render(summary, Some(WEB_URL), SizeLimit::COMMENT)
}

fn item(code: &str, path: &str, message: &str) -> ReviewItem {
    ReviewItem {
        code: code.into(),
        path: Some(path.into()),
        message: message.into(),
        ..ReviewItem::default()
    }
}

fn only(item: ReviewItem) -> ReviewSection {
    ReviewSection::from_iter([item])
}

fn clean_summary() -> ReviewSummary {
    ReviewSummary {
        subject: "2 commits to dev".into(),
        head: Some("a".repeat(40)),
        coherence: Some("coherent".into()),
        rules: only(item("", "rules/python.md", "for `main.py`")),
        notes: vec!["skipped debug: --skip".into()],
        idle: vec!["branch".into(), "policy".into()],
        accepted: 1,
        pre_existing: 3,
        ..ReviewSummary::default()
    }
}

/// Returns a summary in which every list has `length` entries, and every string is `text`.
fn filled_summary(text: &str, length: usize) -> ReviewSummary {
    let place = ReviewPlace {
        path: Some(text.into()),
        line: Some(1),
        commit: Some(text.into()),
        note: text.into(),
    };
    let item = ReviewItem {
        help: text.into(),
        places: vec![place; 5],
        place_total: usize::MAX,
        ..item(text, text, text)
    };
    let with_cause = ReviewItem {
        cause: Some(text.into()),
        ..item.clone()
    };
    let section: ReviewSection = [item, with_cause]
        .into_iter()
        .cycle()
        .take(length)
        .collect();
    let line = ShipmentLine {
        label: text.into(),
        text: text.into(),
    };

    ReviewSummary {
        subject: text.into(),
        gaps: vec![text.into(); length],
        errors: section.clone(),
        warnings: section.clone(),
        remarks: section.clone(),
        hints: section.clone(),
        grove: section.clone(),
        deadwood: section.clone(),
        cleared: section.clone(),
        rules: section.clone(),
        notes: vec![text.into(); length],
        idle: vec![text.into(); length],
        promotion: Some(Shipment {
            from: text.into(),
            to: text.into(),
            lines: vec![line; length],
        }),
        carried: Some(CarriedSecrets {
            to: text.into(),
            count: length,
            items: section,
            gap: Some(text.into()),
        }),
        ..clean_summary()
    }
}

#[test]
fn a_pass_is_one_line_that_says_what_was_not_checked() {
    let page = comment(&clean_summary());

    assert_eq!(page.lines().count(), 2, "the marker is the other line");
    insta::assert_snapshot!(page);
}

#[test]
fn a_summary_that_the_first_release_saved_shows_every_item() {
    let section = |item| json!({ "first": [item], "total": 1 });
    let saved = json!({
        "is_failed": true, "subject": "2 commits to dev", "head": "a".repeat(40), "gaps": [],
        "errors": section(json!({
            "code": "build/failed", "message": "`tests` failed (exit 1)", "help": "run the tests",
            "path": null, "line": null, "commit": "b".repeat(40), "commands": ["make test"],
            "output": "1 test failed",
        })),
        "warnings": section(json!({
            "code": "links/broken", "message": "`gone.md` does not exist", "help": "correct it",
            "path": "docs/a b.md", "line": 3,
        })),
        "remarks": section(json!({ "code": "policy/weakened", "path": "steward.toml", "message": "`debug` is off" })),
        "coherence": "needs attention", "grove_above": 4, "is_whole": false,
        "grove": section(json!({ "code": "grove/unconnected", "path": "spare.py", "message": "nothing uses it" })),
        "deadwood": section(json!({ "code": "deadwood/suspect", "path": "kit.py", "message": "nothing imports it" })),
        "cleared": section(json!({ "path": "a.txt.orig", "message": "it is removed" })),
        "rules": section(json!({ "path": "rules/python.md", "message": "for `main.py`" })),
        "notes": ["skipped debug: --skip"], "idle": ["branch"], "accepted": 1, "old_debt": 3,
    });

    insta::assert_snapshot!(comment(&serde_json::from_value(saved).unwrap()));
}

#[test]
fn an_incomplete_run_says_why() {
    let reason = "this checkout lacks a commit; set `fetch-depth: 0`".to_owned();
    let summary = ReviewSummary::incomplete(reason, Some("a".repeat(40)));

    insta::assert_snapshot!(comment(&summary));
}

#[test]
fn only_the_changes_own_loose_ends_need_attention() {
    let mut summary = ReviewSummary {
        coherence: Some(Coherence::NeedsAttention.to_string()),
        grove: only(item("grove/gap", "main.py", "it imports a removed file")),
        ..clean_summary()
    };
    assert!(comment(&summary).contains("needs attention"));

    summary.lists_everything = true;
    assert!(!comment(&summary).contains("needs attention"));
}

#[test]
fn thousands_of_findings_are_cut_to_fit_with_totals() {
    // Escaping makes each of the last two many times longer.
    for (text, length) in [
        ("a".to_owned(), 2100),
        ("файл".repeat(30), 300),
        ("@".repeat(100), 100),
        ("\u{e0041}".repeat(800), 30),
    ] {
        let summary = filled_summary(&text, length);

        for (limit, max_bytes) in [(SizeLimit::COMMENT, 65_536), (SizeLimit::SUMMARY, 1 << 20)] {
            let page = render(&summary, Some(WEB_URL), limit);

            assert!(page.len() < max_bytes, "{} bytes", page.len());
            for part in [
                &format!("{length} errors"),
                &format!("more, of {length};"),
                "### Loose ends",
            ] {
                assert!(page.contains(part), "{part}");
            }
        }
    }
}

#[test]
fn an_item_with_thousands_of_places_leaves_room_for_the_next() {
    let place = |number| ReviewPlace {
        path: Some(format!("docs/{number}.md")),
        ..ReviewPlace::default()
    };
    let widespread = ReviewItem {
        places: (0..9000).map(place).collect(),
        place_total: 9000,
        ..item("links/broken", "docs/0.md", "it is gone")
    };
    let summary = ReviewSummary {
        errors: ReviewSection::from_iter([widespread, item("files/large", "a.bin", "it is large")]),
        ..clean_summary()
    };

    let page = comment(&summary);

    for part in ["<summary>9000 places", "  - … and 89", "files/large"] {
        assert!(page.contains(part), "{part} in {page}");
    }
}

#[test]
fn a_forged_summary_gets_no_markup_and_no_link_out_of_the_repository() {
    let page = comment(&filled_summary("1. <b> @team\n# Big ) /../../x", 2));

    // What is between backticks is code.
    let prose: String = page.split('`').step_by(2).collect();
    for markup in [" <b>", "@team", "\n# Big", "/../../x)", "- 1."] {
        assert!(!prose.contains(markup), "{markup} in {page}");
    }
}
