//! These tests cover what the pull request comment says, and how it is posted.
//!
//! Retries, size limits and the wording of each section have unit tests in `ci` and `output`.

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use serde_json::{Value, json};

use crate::support::github::{ACTIONS_BOT, ApiFailure, MARKER, MERGE_REF, MockGitHub};
use crate::support::{CONVENTIONAL, Output, allowed_name, rule, tokens};

const CREATE: &str = "POST issues/7/comments";
const NOT_POSTED: &str = "::warning title=steward::the comment was not posted";

/// Opens a pull request that adds `c.txt` with `content`.
fn pull_request_adding(content: &str) -> MockGitHub {
    let github = MockGitHub::on_topic(CONVENTIONAL);
    github.repo.commit("c.txt", content, "feat: c");
    github.open_pull_request("master");
    github
}

/// Opens a pull request that gives each section of the comment something to say.
fn pull_request_for_every_section() -> MockGitHub {
    let github = MockGitHub::new(CONVENTIONAL);
    let repo = &github.repo;
    repo.write("main.py", "import kit\n");
    repo.write("kit.py", "x = 1\n");
    repo.write("a.txt.orig", "a\n");
    repo.write("README.md", "[gone](gone.md)\n");
    repo.write(
        ".claude/rules/python.md",
        rule("paths: [\"*.py\"]", "Type it."),
    );
    repo.write(
        ".claude/rules/text.md",
        rule("paths: [\"b.txt\"]", "Wrap it."),
    );
    repo.settle();

    repo.run("git switch -qc topic && git rm -q a.txt.orig");
    repo.write("spare.py", "y = 2\n");
    repo.commit("main.py", "print(1)\n", "sloppy");
    github.open_pull_request("master");
    github
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else {
            panic!("`{part}` is missing, or out of order, in\n{text}");
        };
        rest = after;
    }
}

/// Asserts that `page` has no HTML but steward's own, no mention, and no link to another server.
#[track_caller]
fn assert_no_live_markup(page: &str, server_url: &str) {
    let mut is_in_code = false;

    for event in TextMergeStream::new(Parser::new(page)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Start(Tag::Link { dest_url, .. }) => {
                assert!(dest_url.starts_with(server_url), "{page}");
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                let own = ["details>", "sub>", MARKER];
                assert!(own.iter().any(|tag| html.contains(tag)), "{page}");
            }
            Event::Text(text) if !is_in_code => {
                for autolink in ["@t", "#1", "://", "www.e"] {
                    assert!(!text.contains(autolink), "{page}");
                }
            }
            _ => {}
        }
    }
}

/// Runs the privileged workflow that follows a run on the commit `head` of `repository`.
fn post_saved_comment(github: &MockGitHub, head: &str, repository: &str) -> Output {
    let run = json!({ "head_sha": head, "head_repository": { "full_name": repository } });

    // This workflow has no checkout, so it runs outside any repository.
    let script = "cd ../saved && steward ci --post report.json";
    github.run_step("workflow_run", &json!({ "workflow_run": run }), script)
}

#[test]
fn one_comment_is_created_left_as_it_is_and_then_edited() {
    let github = pull_request_adding("c\n");

    github.ci("").exits(0).says("posted the comment");
    assert_eq!(github.take_writes(), [CREATE]);

    github.rerun_ci("").says("up to date");
    assert!(github.take_writes().is_empty());

    let head = github
        .repo
        .commit("d.txt", format!("\n{}", tokens::github()), "feat: d");
    github.open_pull_request("master");
    github.ci("").exits(1);

    let link = format!(
        "[`d.txt:2`]({}/team/app/blob/{head}/d.txt#L2)",
        github.server_url
    );
    assert_eq!(github.take_writes(), ["PATCH issues/comments/0"]);
    assert!(github.comment().contains(&link));
}

#[test]
fn a_dry_run_prints_the_comment_and_neither_fetches_nor_calls_the_api() {
    let github = pull_request_adding("c\n");

    let without_history = github.ci("--dry-run").exits(2);

    assert!(without_history.stdout.starts_with(MARKER));
    assert!(github.api().requests.is_empty());
    assert_eq!(github.step_summary(), "");

    github.rerun_ci("").exits(0);
    let with_history = github.rerun_ci("--dry-run");

    assert_eq!(with_history.stdout, github.comment());
    insta::assert_snapshot!(with_history.snapshot().replace(&github.server_url, "[SERVER]"), @r"
    exit: 0
    --- stdout
    <!-- steward:report -->
    ✅ **Steward passed**: 1 commit to master, at [`[COMMIT]`]([SERVER]/team/app/commit/[COMMIT]).
    --- stderr
    ");
}

#[test]
fn a_run_on_an_old_head_or_an_old_base_leaves_the_comment_alone() {
    let github = pull_request_adding("c\n");
    github.check_out(MERGE_REF);
    let payload = github.pull_request_payload();

    for (field, value) in [("/head/sha", "1".repeat(40)), ("/base/ref", "other".into())] {
        let mut current = payload["pull_request"].clone();
        *current.pointer_mut(field).unwrap() = value.into();
        github.api().pull = current;

        github
            .run_step("pull_request", &payload, "steward ci")
            .exits(0)
            .says("left the comment alone");
    }

    assert!(github.take_writes().is_empty());
}

#[test]
fn the_comment_lists_errors_then_loose_ends_what_was_skipped_and_the_rules() {
    let github = pull_request_for_every_section();

    github.ci("--skip debug").exits(1);

    let comment = github.comment();
    assert_in_order(
        &comment,
        &[
            "❌ **Steward failed**: 1 error",
            "### What blocks",
            "commit/format",
            "Fix: ",
            "### Loose ends",
            "spare.py",
            "kit.py",
            "**Note:** skipped debug",
            "<sub>Deadwood cleared",
            "a.txt.orig",
            "Rules for these paths",
            "rules/python.md",
            "1 finding from before",
        ],
    );
    assert!(
        !comment.contains("text.md"),
        "that rule is for another path"
    );
    assert!(!comment.contains("gone.md"), "that link was broken before");
}

#[test]
fn skip_and_only_leave_the_grove_and_deadwood_reports_out() {
    let github = pull_request_for_every_section();
    let markdown = |flags| {
        github.repo.sh(&format!(
            "steward check master..HEAD --format markdown {flags}"
        ))
    };

    markdown("--skip grove")
        .says("**deadwood/")
        .says("skipped grove: --skip")
        .lacks("**grove/");
    markdown("--skip deadwood")
        .says("**grove/")
        .says("skipped deadwood: --skip")
        .lacks("**deadwood/");
    markdown("--only commit")
        .says("not named by --only")
        .says("commit/format")
        .lacks("**grove/")
        .lacks("**deadwood/");
}

#[test]
fn stewards_own_comment_is_found_among_hundreds_and_no_other_is_edited() {
    let github = pull_request_adding("c\n");
    for id in 0..330 {
        let login = match id {
            325 => ACTIONS_BOT,
            326 => "app[bot]",
            _ => "stranger",
        };
        github.api().add_comment(login, MARKER);
    }

    github.ci("").exits(0);
    assert_eq!(github.take_writes(), ["PATCH issues/comments/325"]);

    github.rerun_ci("--author 'app[bot]'").exits(0);
    assert_eq!(github.take_writes(), ["PATCH issues/comments/326"]);
}

#[test]
fn a_lost_response_does_not_lead_to_a_second_comment() {
    let github = pull_request_adding("c\n");
    github.api().fail_once(CREATE, ApiFailure::LostResponse);

    github.ci("").exits(0).says("posted the comment");

    assert_eq!(github.take_writes(), [CREATE]);
    assert_eq!(github.api().comments.len(), 1);
}

#[test]
fn a_comment_that_cannot_be_posted_does_not_fail_a_clean_change() {
    let github = pull_request_adding("c\n");
    github.check_out(MERGE_REF);

    for (failure, reason) in [
        (ApiFailure::Status(403), "pull-requests: write"),
        (ApiFailure::RateLimit, "rate limit"),
    ] {
        github.api().fail_once(CREATE, failure);

        github.rerun_ci("").exits(0).says(NOT_POSTED).says(reason);

        assert!(github.api().comments.is_empty());
        assert!(github.step_summary().contains("**Steward passed**"));
    }
}

#[test]
fn a_missing_or_wrong_token_does_not_hide_a_failure() {
    let github = pull_request_adding(&tokens::github());
    github.check_out(MERGE_REF);

    for (token, reason) in [("", "there is no token"), ("wrong", "answered 401")] {
        let script = format!("GITHUB_TOKEN={token} steward ci");

        github
            .run_step("pull_request", &github.pull_request_payload(), &script)
            .exits(1)
            .says(NOT_POSTED)
            .says(reason);

        assert!(github.api().comments.is_empty());
        assert!(github.step_summary().contains("**Steward failed**"));
    }
}

#[test]
fn many_findings_of_one_code_are_folded_in_the_comment_and_cut_in_the_annotations() {
    let secrets: Vec<String> = (0..40).map(|_| tokens::github()).collect();
    let github = pull_request_adding(&secrets.join("\n"));

    github.ci("").exits(1).says_times("::error ", 10);

    assert_in_order(
        &github.comment(),
        &["40 errors", "40 different secrets", "<summary>40 places"],
    );
    assert!(github.step_summary().contains("c.txt:40"));
}

#[test]
fn file_names_subjects_and_build_output_become_neither_markup_nor_commands() {
    let markup = "@team #12 <img src=x> [a](https://example.invalid) **b** www.example.invalid ##[error]c ` |";
    let secret = tokens::github();
    let github = MockGitHub::on_topic(&format!(
        "{CONVENTIONAL}[[build]]\nrun = \"cat out.log; false\"\n"
    ));
    let token = &github.token;
    let build_output = format!("```\n</details>\n{markup}\n::add-mask::x\n{secret}\n{token}\n");
    let file_name = allowed_name(&format!("::error::x\n{}", markup.replace('/', "")));
    github.repo.write("out.log", build_output);
    github.repo.commit(&file_name, &secret, markup);
    github.open_pull_request("master");
    github.api().pull["title"] = format!("``{markup}").into();

    let output = github.ci("").exits(1).says("build/failed");

    let log = output.lacks("##[").lacks(&secret).lacks(token).text();
    let own_commands = ["::error file=", "::error title=", "::warning file="];
    for line in log.lines().map(str::trim_start) {
        let is_own = own_commands.iter().any(|own| line.starts_with(own));
        assert!(is_own || !line.starts_with("::"), "{log}");
    }
    for page in [github.comment(), github.step_summary()] {
        assert!(!page.contains(&secret) && !page.contains(token));
        assert_no_live_markup(&page, &github.server_url);
    }
}

#[test]
fn the_report_on_a_fork_is_saved_by_one_workflow_and_posted_by_another() {
    let github = pull_request_adding(&tokens::github());
    let head = github.repo.run("git rev-parse HEAD");
    github.api().pull["head"]["repo"]["full_name"] = "stranger/app".into();

    github
        .ci("--no-comment --save ../saved/report.json")
        .exits(1);
    post_saved_comment(&github, &"1".repeat(40), "stranger/app")
        .exits(2)
        .says("not about the commit");
    post_saved_comment(&github, &head, "other/app")
        .exits(0)
        .says("left the comment alone");
    assert!(github.take_writes().is_empty());

    post_saved_comment(&github, &head, "stranger/app")
        .exits(0)
        .says("posted the comment");
    assert_in_order(&github.comment(), &["**Steward failed**", "[`c.txt:1`]"]);

    // The fork's run wrote the file, so it may hold anything.
    let saved = github.repo.at("saved");
    let mut report: Value = serde_json::from_str(&saved.read("report.json")).unwrap();
    report["digest"]["errors"]["first"][0] = json!({ "code": "<b>", "message": "@team" });
    saved.write("report.json", report.to_string());
    post_saved_comment(&github, &head, "stranger/app")
        .exits(0)
        .says("updated the comment");
    assert_no_live_markup(&github.comment(), &github.server_url);
}
