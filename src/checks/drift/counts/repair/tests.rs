//! Tests which numbers of a page are rewritten together, and which are left.

use super::*;
use crate::checks::drift::claims::read_sample;

/// Plans the repair of a README in which `{6>7}` is a claim of 6 that should be 7.
///
/// Returns the page as the rewrites leave it, and the treatment of each of those claims.
fn repair(template: &str) -> (String, Vec<Treatment>) {
    let (mut text, wanted) = read_template(template);
    let claims = read_sample("README.md", &text).unwrap();
    let proposal = |(offset, actual): &(usize, usize)| {
        let claim = claims.iter().find(|claim| claim.offset() == *offset);
        Proposal {
            claim: claim.unwrap_or_else(|| panic!("no claim at {offset} in {template}")),
            actual: *actual,
        }
    };
    let proposals: Vec<_> = wanted.iter().map(proposal).collect();

    let file = CountedFile {
        page: &MarkdownPage::parse(text.as_str().into()),
        claims: &claims,
        right: &HashSet::new(),
    };
    let planned = plan(&file, &proposals, |_| Ok(false)).unwrap();

    let mut treatments = Vec::new();
    let mut edits = Vec::new();
    for Proposal { claim, actual } in proposals {
        let treatment = &planned[&claim.offset()];
        if let Treatment::Rewrite(spans) = treatment {
            let start = claim.line_start;
            edits.extend(
                spans
                    .iter()
                    .map(|span| (start + span.start, span.len(), actual)),
            );
        }
        treatments.push(treatment.clone());
    }

    edits.sort_unstable();
    edits.dedup();
    for (start, length, actual) in edits.into_iter().rev() {
        text.replace_range(start..start + length, &actual.to_string());
    }
    (text, treatments)
}

/// Returns the text with its old numbers, and the offset and the new value of each.
fn read_template(template: &str) -> (String, Vec<(usize, usize)>) {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap().to_owned();
    let mut wanted = Vec::new();
    for piece in pieces {
        let (numbers, rest) = piece.split_once('}').unwrap();
        let (old, new) = numbers.split_once('>').unwrap();
        wanted.push((text.len(), new.parse().unwrap()));
        text += old;
        text += rest;
    }
    (text, wanted)
}

#[track_caller]
fn assert_left_for_sum(template: &str) {
    let (_, treatments) = repair(template);
    let is_sum = |treatment: &Treatment| matches!(treatment, Treatment::Sum { .. });
    assert!(treatments.iter().all(is_sum), "{template}: {treatments:?}");
}

#[track_caller]
fn assert_rewritten(template: &str) {
    let (_, treatments) = repair(template);
    let is_rewrite = |treatment: &Treatment| matches!(treatment, Treatment::Rewrite(_));
    assert!(
        treatments.iter().all(is_rewrite),
        "{template}: {treatments:?}"
    );
}

#[test]
fn a_term_is_left_if_its_sentence_would_not_add_up() {
    for template in [
        "{12>13} free skills + 4 Pro = 16 total.",
        "16 skills ({12>13} free + 4 Pro)",
        "16 total: {12>11} free, 4 Pro",
        "{12>13} free and 4 Pro, 16 in all",
        "16 skills across 10 categories ({12>13} free + 4 Pro)",
        "**{10>11} skills** (4 Component/6 Workflow) + 6 commands",
        "{10>11} skills: four to plan, five to write and one to ship.",
        "{10>11} skills: planning (4), writing (6)",
        "{10>11} skills (4 A (3 old, 2 new) / 6 B)",
        "{10>11} skills, of which 4 plan\nand 6 write.",
        "{12>13} skills. 9 are stable. 3 are not.",
        "{12>13} free skills.\n\n4 Pro skills.\n\n16 skills in total.",
        "20 parts: {12>13} skills and 8 agents",
        "{12>13} skills are free. A key unlocks all 16, with the 4 Pro skills.",
        "| Kit | {10>11} skills | 4 small | 6 large |",
    ] {
        assert_left_for_sum(template);
    }
}

#[test]
fn a_sum_that_is_false_already_is_not_rewritten_into_another_false_one() {
    for template in [
        "{12>13} free skills + 4 Pro = 40",
        "{12>14} free and 4 Pro, 17 in all",
        "{10>12} skills (5 Component / 6 Workflow)",
        "{30>31} skills (5 Component + 6 Workflow)",
    ] {
        assert_left_for_sum(template);
    }
}

#[test]
fn terms_are_rewritten_if_the_sum_is_true_afterwards() {
    for template in [
        "{16>17} skills ({12>13} free + 4 Pro)",
        "{12>13} free + {4>3} Pro = 16 total",
        "{12>13} free and 4 Pro, {16>17} in all",
        "{12>13} free + 4 Pro = {16>17}.",
        "{10>11} skills (5 Component / 6 Workflow)",
        "{10>11} skills (5 A, 5 B, 1 C)",
        "## Skills ({10>11})\n\n- Plan: 5\n- Write: 6\n",
        "| Plugin | Skills |\n|---|---|\n| web | {3>4} |\n| b | 2 |\n| Total | {5>6} |\n",
        "| Plugin | Skills | Files |\n|---|---|---|\n| web | {3>4} | 9 |\n| b | 2 | 8 |\n\
        | Total | {5>6} | 17 |\n",
    ] {
        assert_rewritten(template);
    }
}

#[test]
fn numbers_that_are_no_sum_hold_nothing_back() {
    for template in [
        "{6>7} skills, 4 agents and 2 commands",
        "{12>13} skills in 3 groups for 8 tools",
        "{12>13} skills across 12 categories",
        "{66>67} skills: 12 for languages, 10 for servers, and more",
        "9 agents (8 local + 1 external), {24>25} skills",
        "<img src=\"https://example.invalid/api?desc={24>25}%20Skills%20for%20all\">",
        "{24>25} skills in 4 categories for 6 hosts",
        "{10>11} skills in 4 categories for 6 hosts",
        "{24>25} skills + 6 agents, 5 MCP servers and 1 hook",
        "{24>25} skills, each with its own tests. Pick one.",
        "{24>25} skills, 100% free. It needs Node 20 and 4 GB of memory.",
        "{24>25} skills. The server listens on port 8080.",
        "{24>25} skills, listed [here](a%20b.md) and by `ls -n 5`.",
        "- {24>25} skills\n- Coverage: 80%\n",
        "<img width=\"80%\" height=\"20\" src=\"a.png\">\nIt has {24>25} skills.",
        "{6>7} skills.\n\n## Use\n\n| Step | Do |\n|-|-|\n| 1 | a |\n| 2 | b |\n| 3 | c |\n",
        "{24>25} skills.\n\n## Kinds\n\n- Web: 10\n- Data: 15\n- Total: 25\n",
        "![a](https://example.invalid/badge/skills-{24>25}-blue) 80%\n\n## Kinds\n\nTotal: 24\n",
        "{6>7} skills.\n\n## Step 1\n\n## Step 2\n\n## Step 3\n",
        "{6>7} skills.\n\n1. Clone\n2. Build\n3. Run\n",
        "{6>7} skills.\n\n- 4 agents\n- 2 commands\n",
    ] {
        assert_rewritten(template);
    }
}

#[test]
fn a_term_is_left_if_its_table_list_or_sections_would_not_add_up() {
    for template in [
        "| Kind | Size |\n|---|---|\n| A | 4 |\n| B | 6 |\n| Total | {10>11} skills |\n",
        "| Kind | Size |\n|---|---|\n| All | {10>11} skills |\n| A | 4 |\n| B | 6 |\n",
        "| Plugin | Skills |\n|---|---|\n| web | {3>4} |\n| b | 2 |\n| Total | 9 |\n",
        "## Skills ({10>11})\n\n| Kind | Size |\n|---|---|\n| A | 4 |\n| B | 6 |\n",
        "## Skills ({10>12})\n\n### Plan (5)\n\nText.\n\n### Write (6)\n",
        "# Kit\n\n{10>11} skills.\n\n## Edit\n\n4 skills.\n\n## Write\n\n6 skills.\n",
        "## Skills ({10>11})\n\n| | |\n|---|---|\n| A (1) | B (2) |\n| C (3) | D (4) |\n",
        "It has {10>11} skills:\n\n- Plan: 4\n- Write: 6\n",
        "- Plan: 4\n- Write: 6\n\nThere are {10>11} skills.\n",
        "{10>11} skills.\n\nWeb has 4 and data has 6.",
        "{10>11} skills.\n\nWeb has 4.\n\nData has 6.",
        "{10>11} skills and 6 agents.\n\nThat makes 16 components.",
        "{10>11} skills.\n\n| Web | Data |\n|-|-|\n| 4 | 6 |\n",
        "{10>11} skills.\n\n## Layout\n\n```\nweb/ (4)\ndata/ (6)\n```\n",
        "{10>11} skills.\n\n## Kinds\n\n<summary>Web (4)</summary>\n\n<summary>Data (6)</summary>\n",
        "{10>11} skills.\n\n## Use\n\nRun it.\n\n## Kinds\n\n- Web: 4\n- Data: 6\n",
        "- {10>11} skills\n  - 4 to plan\n  - 6 to write\n",
        "## Skills (5)\r\n\r\n### Web ({3>4} skills)\r\n\r\n### Other (2 skills)\r\n",
    ] {
        assert_left_for_sum(template);
    }
}

#[test]
fn a_number_is_left_if_anything_beside_it_may_depend_on_it() {
    for template in [
        "{24>25} skills × 3 hosts = 72 test runs",
        "{5>6} skills x 3 hosts = 15 copies.",
        "{5>6} skills on 3 hosts make 15 copies.",
        "{24>25} skills: 20 are stable and the rest (4) are beta",
        "{24>25} skills (23 + the router)",
        "{24>25} skills: a router and 23 workers.",
        "{24>25} skills: 12 each for web and data",
        "{24>25} skills: a dozen for web and a dozen for data.",
        "{24>25} skills; 18 (75%) are tested",
        "{24>25} skills, and\n75% are tested",
        "{24>25} skills. Half of them (12) need a key.",
        "{24>25} skills ($48, or $2 each).",
        "{5>6} skills, 20 tests each, 100 tests in all.",
        "We benchmarked all {24>25} skills and 22 passed",
        "{12>13} skills (3 packs of 4)",
    ] {
        assert_eq!(repair(template).1, [Treatment::Dependents], "{template}");
    }
}

#[test]
fn a_number_is_left_if_its_page_would_keep_it_as_a_total() {
    let template = "{24>25} skills.\n\n## Kinds\n\n| Kind | Size |\n|-|-|\n| **Total** | 24 |\n";

    assert_eq!(repair(template).1, [Treatment::Total { line: 7 }]);
}

#[test]
fn a_term_that_is_left_holds_back_its_other_sums() {
    assert_left_for_sum("{16>17} skills ({12>13} free + 4 Pro):\n\n- Plan: 10\n- Write: 6\n");
}

#[test]
fn an_images_alt_text_changes_with_its_address() {
    for template in [
        "![Skills N](https://example.invalid/badge/skills-{6>7}-blue)",
        "<img src=\"https://example.invalid/badge/skills-{6>7}-blue\" alt=\"skills-N\">",
    ] {
        let (text, _) = repair(&template.replace('N', "6"));

        assert_eq!(text, template.replace("{6>7}", "N").replace('N', "7"));
    }
}

#[test]
fn a_number_is_left_if_its_line_would_keep_a_copy() {
    for template in [
        "![{6>7} skills](https://example.invalid/badge/kit-6-blue)",
        "All {6>7} skills pass (6/6).",
        "It has {6>7} skills, so check that it lists exactly 6 skills.",
    ] {
        assert_eq!(repair(template).1, [Treatment::Repeated], "{template}");
    }
}
