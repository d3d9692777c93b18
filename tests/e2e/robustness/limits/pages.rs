//! Tests the limits on rules, skills and pages.

use super::large_input::{nested_arrays, numbered, oversized_text, run_capped};
use crate::support::{Repo, rule};

const RULE: &str = ".claude/rules/r.md";

/// Returns frontmatter in which each list holds nine aliases of the list before it.
fn exponential_aliases() -> String {
    let lists = numbered(12, |previous| {
        let next = previous + 1;
        let aliases = format!("*k{previous},").repeat(9);
        format!("k{next}: &k{next} [{aliases}]\n")
    });
    format!("k0: &k0 [a]\n{lists}paths: *k12")
}

/// Returns a `paths:` key whose braces expand to 2 to the power of `braces` globs.
fn braced_paths(braces: usize, suffix: &str) -> String {
    format!("paths: '{}{suffix}'", "{a,b}".repeat(braces))
}

#[test]
fn a_rule_past_a_limit_is_an_error() {
    let repo = Repo::new();
    let long_description = format!("description: {}", "a".repeat(8 << 10));
    let long_value = "a".repeat(4000);
    let repeated_alias = format!("a: &a {long_value}\npaths: [{}]", "*a,".repeat(1000));
    let many_patterns = format!("steward:\n  forbid: [{}]", "a,".repeat(101));

    for (frontmatter, limit) in [
        (long_description, "8 KiB"),
        (exponential_aliases(), "not valid YAML"),
        (repeated_alias, "`paths:`"),
        (braced_paths(40, ""), "1000 globs"),
        (braced_paths(9, &"*a".repeat(3000)), "32 KiB of globs"),
        (many_patterns, "100 patterns"),
    ] {
        repo.write(RULE, rule(&frontmatter, "Text."));
        run_capped(&repo, "steward check")
            .says("rules/invalid")
            .says(limit);
    }
}

#[test]
fn a_rule_with_as_many_globs_as_it_may_have_is_enforced() {
    let repo = Repo::new();
    let paths = braced_paths(9, &"*c".repeat(27));
    repo.write(RULE, rule(&format!("{paths}\nsteward:\n  forbid: bad"), ""));

    let matches_last_glob = "b".repeat(9) + &"c".repeat(27);
    repo.write(&matches_last_glob, "bad\n");

    run_capped(&repo, "steward check")
        .exits(1)
        .says("rules/forbidden")
        .lacks("rules/invalid");
}

#[test]
fn huge_files_are_named_when_new_and_block_nothing_once_published() {
    let repo = Repo::new();
    let body = oversized_text();
    repo.write(RULE, rule("paths: '*.txt'\nsteward:\n  forbid: bad", &body));
    repo.write(
        "skills/big/SKILL.md",
        rule("name: big\ndescription: Is big.", &body),
    );
    repo.write("README.md", &body);
    repo.write(".claude/settings.json", nested_arrays(100_000));
    repo.commit_all("feat: x");

    run_capped(&repo, "git push")
        .exits(1)
        .says("a rule's limit of 4 MiB")
        .lacks("skills/frontmatter")
        .says("links did not check all of")
        .says("drift did not check all of")
        .says("hooks of .claude/settings.json are not checked");

    // Any link to a heading of a huge page is accepted.
    repo.publish("");
    repo.commit("c.md", "[Good](README.md#unknown)\n", "feat: c");
    repo.passes("").lacks("not check").lacks("warning");

    // The frontmatter of a huge rule is still enforced.
    repo.commit("c.txt", "bad\n", "feat: c");
    repo.blocks("", "rules/forbidden");
}

/// Asserts that a README is read whole while it holds `within`, and named by `check` for `past`.
#[track_caller]
fn assert_page_limit(repo: &Repo, check: &str, within: &str, past: &str) {
    repo.write("README.md", within);
    run_capped(repo, "steward check")
        .exits(0)
        .lacks("did not check");

    repo.write("README.md", past);
    run_capped(repo, "steward check")
        .exits(0)
        .says(&format!("{check} did not check all of README.md"));
}

#[test]
fn links_names_a_page_past_a_limit() {
    let repo = Repo::new();
    repo.skill("skills/one");

    let dead_links = |count| numbered(count, |number| format!("[a](gone{number}.md)\n"));
    assert_page_limit(&repo, "links", &dead_links(1000), &dead_links(1001));

    let long_line = |bytes: usize| "a ".repeat(bytes / 2) + &dead_links(1);
    assert_page_limit(&repo, "links", &long_line(16_000), &long_line(17_000));

    let brackets = |count| "[".repeat(count);
    assert_page_limit(&repo, "links", &brackets(500_000), &brackets(500_001));

    repo.write("README.md", "Text.");
    // Without this, Git for Windows stops at 260 characters.
    repo.run("git config core.longPaths true");
    repo.write(&("a/".repeat(101) + "deep.md"), "Text.");
    run_capped(&repo, "steward check").says("deep.md: the limit for a file");
}

#[test]
fn drift_names_a_page_past_a_limit() {
    let repo = Repo::new();
    repo.skill("skills/one");

    let counts = |count| "This plugin has 1 skill.\n\n".repeat(count);
    assert_page_limit(&repo, "drift", &counts(2000), &counts(2001));

    let long_line = format!("This has 1 skill. {}", "a".repeat(3900));
    let too_long_line = "This plugin has 1 skill. ".repeat(200);
    assert_page_limit(&repo, "drift", &long_line, &too_long_line);

    let indexes = |count| "## Skills\n".repeat(count);
    assert_page_limit(&repo, "drift", &indexes(2000), &indexes(2001));
}

#[test]
fn headings_and_live_links_have_no_limit_of_their_own() {
    let repo = Repo::new();
    repo.skill("skills/one");

    // Equal headings get the anchors `a`, `a-1` and so on, up to `a-29999`.
    let headings = "# a\n".repeat(30_000);
    let live_links = "[a](#a-29999)\n".repeat(30_000);
    repo.write(
        "README.md",
        format!("{headings}{live_links}[a](#a-30000)\n"),
    );

    run_capped(&repo, "steward check --format json")
        .finds(&["warning links/broken README.md:60001"]);
}
