//! The pull request comment: what it says, and how it is kept.

use serde_json::{Value, json};

use crate::support::github::{BOT, Fault, Hub, MARKER};
use crate::support::{CONVENTIONAL, rule, tokens};

const CREATE: &str = "POST issues/7/comments";
const NOT_POSTED: &str = "::warning title=steward::the comment was not posted";

fn proposing(content: &str) -> Hub {
    let hub = Hub::new(CONVENTIONAL);
    hub.repo.run("git switch -qc topic");
    hub.repo.commit("c.txt", content, "feat: c");
    hub.propose("master");
    hub
}

#[test]
fn one_comment_is_made_updated_in_place_and_left_alone() {
    let hub = proposing("c\n");
    hub.ci("").exits(0).says("posted the comment");
    assert_eq!(hub.writes(), [CREATE]);
    let clean = hub.comment();
    let lines: Vec<_> = clean.lines().filter(|line| !line.is_empty()).collect();
    assert!(
        matches!(lines[..], [MARKER, verdict, _] if verdict.starts_with("✅ **Steward passed**: 1 commit to master")),
        "{clean}"
    );
    hub.ci("").says("up to date");
    assert_eq!(hub.writes(), [""; 0]);

    let old_payload = hub.payload();
    hub.repo.run("mv ../runner ../old-runner");
    let head = hub
        .repo
        .commit("d.txt", format!("\n{}", tokens::github()), "feat: d");
    hub.propose("master");
    let printed = hub.ci("--dry-run").exits(2).stdout;
    assert!(
        printed.starts_with(MARKER)
            && hub.state().requests.is_empty()
            && hub.file("summary").is_empty()
    );
    hub.ci("").exits(1);
    assert_eq!(hub.writes(), ["PATCH issues/comments/0"]);
    assert!(hub.comment().contains(&format!(
        "[`d.txt:2`]({}/team/app/blob/{head}/d.txt#L2)",
        hub.address
    )));
    let dry_run = hub.step(
        &hub.repo.at("runner"),
        "pull_request",
        &hub.payload(),
        "steward ci --dry-run",
    );
    assert_eq!(dry_run.exits(1).stdout, hub.comment());

    hub.step(
        &hub.repo.at("old-runner"),
        "pull_request",
        &old_payload,
        "steward ci",
    )
    .exits(0)
    .says("left the comment alone");
    let before_retargeting = hub.payload();
    hub.state().pull["base"]["ref"] = "other".into();
    hub.step(
        &hub.repo.at("runner"),
        "pull_request",
        &before_retargeting,
        "steward ci --skip debug",
    )
    .says("left the comment alone");
    assert_eq!(hub.writes(), [""; 0]);
}

#[test]
fn it_tells_what_blocks_then_the_grove_the_deadwood_the_rules_and_the_old_debt() {
    let hub = Hub::new(CONVENTIONAL);
    let files = [
        ("main.py", "import kit\n"),
        ("kit.py", "x = 1\n"),
        ("a.txt.orig", "a\n"),
        ("README.md", "[gone](gone.md)\n"),
    ];
    files
        .iter()
        .for_each(|(path, text)| hub.repo.write(path, text));
    hub.repo.write(
        ".claude/rules/python.md",
        rule("paths: [\"*.py\"]", "Type it."),
    );
    hub.repo.write(
        ".claude/rules/text.md",
        rule("paths: [\"b.txt\"]", "Wrap it."),
    );
    hub.repo.settle();
    hub.repo.run("git switch -qc topic && git rm -q a.txt.orig");
    hub.repo.write("spare.py", "y = 2\n");
    hub.repo.commit("main.py", "print(1)\n", "sloppy");
    hub.propose("master");
    hub.ci("--skip debug").exits(1);
    let comment = hub.comment();
    let parts = [
        "❌ **Steward failed**: 1 error",
        "### What blocks",
        "commit/format",
        "Fix: ",
        "### Grove: mostly coherent",
        "spare.py",
        "this change made",
        "kit.py",
        "this change cleared",
        "a.txt.orig",
        "### Rules",
        "rules/python.md",
        "### Skipped",
        "skipped debug",
        "<details><summary>1 finding from before",
    ];
    parts.iter().fold(&*comment, |rest, part| {
        rest.split_once(part)
            .unwrap_or_else(|| panic!("{part}\n{comment}"))
            .1
    });
    assert!(!comment.contains("text.md") && !comment.contains("gone.md"));
}

#[test]
fn its_own_comment_is_found_among_hundreds_and_no_other_is_edited() {
    for (user, flags, ours) in [
        (None, "", BOT),
        (Some("robot"), "", "robot"),
        (None, "--author 'app[bot]'", "app[bot]"),
    ] {
        let hub = proposing("c\n");
        hub.state().user = user;
        for index in 0..330 {
            match index {
                1 => hub
                    .state()
                    .comments
                    .push(json!({ "id": 1, "body": MARKER, "user": null })),
                2 => hub.state().add_comment(ours, &format!("> {MARKER}")),
                325 => hub.state().add_comment(ours, MARKER),
                _ => hub.state().add_comment("stranger", MARKER),
            }
        }
        hub.ci(flags).exits(0);
        assert_eq!(hub.writes(), ["PATCH issues/comments/325"]);
    }
}

#[test]
fn a_retry_makes_no_second_comment() {
    for (fault, posts) in [
        (Fault::LostReply, 1),
        (Fault::Status(502), 2),
        (Fault::Limit(1), 2),
    ] {
        let hub = proposing("c\n");
        hub.state()
            .faults
            .extend([(CREATE, fault, 1), ("GET issues", Fault::Status(500), 1)]);
        hub.ci("").exits(0).says("posted the comment");
        assert_eq!((hub.writes().len(), hub.state().comments.len()), (posts, 1));
    }
}

#[test]
fn trouble_with_the_api_costs_the_comment_and_leaves_the_verdict() {
    let faults = [
        (CREATE, Fault::Status(403), "pull-requests: write"),
        ("", Fault::Limit(3600), "rate limit"),
        ("", Fault::Status(401), "answered 401"),
        ("GET issues", Fault::Status(503), "status 503"),
    ];
    for (content, code) in [("c\n".into(), 0), (tokens::github(), 1)] {
        let hub = proposing(&content);
        for (start, fault, why) in faults {
            hub.state().faults = vec![(start, fault, usize::MAX)];
            hub.ci("").exits(code).says(NOT_POSTED).says(why);
            assert!(hub.state().comments.is_empty() && hub.file("summary").contains("**Steward"));
        }
        let runner = hub.check_out("refs/pull/7/merge");
        hub.step(
            &runner,
            "pull_request",
            &hub.payload(),
            "GITHUB_TOKEN= steward ci",
        )
        .exits(code)
        .says("there is no token");
    }
}

#[test]
fn a_silent_server_is_given_up_on_and_not_asked_twice() {
    let hub = proposing("c\n");
    hub.state()
        .faults
        .push((CREATE, Fault::Silence, usize::MAX));
    hub.ci("")
        .exits(0)
        .says(NOT_POSTED)
        .says("did not answer in time");
    assert_eq!(hub.writes(), [CREATE]);
}

#[test]
fn thousands_of_findings_are_cut_to_fit_with_totals() {
    let hub = proposing("c\n");
    let folder = "файл".repeat(30);
    for file in 0..30 {
        hub.repo.write(
            &format!("{folder}/{folder}/{file}.txt"),
            (0..100)
                .map(|_| tokens::github() + "\n")
                .collect::<String>(),
        );
    }
    hub.repo.commit_all("feat: many");
    hub.propose("master");
    hub.ci("").exits(1).says_times("::error ", 10);
    let comment = hub.comment();
    assert!(
        comment.contains("3000 errors")
            && comment.contains("more, of 3000;")
            && comment.contains("### Grove"),
        "{comment}"
    );
    assert!(hub.file("summary").len() < 1 << 20 && hub.file("summary").contains("more, of 3000;"));
}

#[test]
fn names_subjects_and_output_stay_text() {
    let hostile = "@team #12 <img src=x> [a](https://example.invalid) **b** www.example.invalid ##[error]c ` |";
    let hub = Hub::new(&format!(
        "{CONVENTIONAL}[[build]]\nrun = \"cat out.log; false\"\n"
    ));
    hub.repo.run("git switch -qc topic");
    let secret = tokens::github();
    hub.repo.write(
        "out.log",
        format!(
            "```\n</details>\n{hostile}\n::add-mask::x\n{secret}\n{}\n",
            hub.token
        ),
    );
    hub.repo.write(
        &format!("::error::x\n{}", hostile.replace('/', "")),
        &secret,
    );
    hub.repo.commit_all(hostile);
    hub.propose("master");
    hub.state().pull["title"] = format!("``{hostile}").into();
    let log = hub
        .ci("")
        .exits(1)
        .says("build/failed")
        .lacks("##[")
        .lacks(&secret)
        .lacks(&hub.token)
        .text();
    let is_own = |line: &str| {
        ["::error file=", "::error title=", "::warning file="]
            .iter()
            .any(|own| line.starts_with(own))
    };
    assert!(
        log.lines()
            .map(str::trim_start)
            .all(|line| !line.starts_with("::") || is_own(line)),
        "{log}"
    );

    for page in [hub.comment(), hub.file("summary")] {
        assert!(!page.contains(&secret) && !page.contains(&hub.token));
        let mut is_code = false;
        for event in pulldown_cmark::TextMergeStream::new(pulldown_cmark::Parser::new(&page)) {
            use pulldown_cmark::{Event, Tag, TagEnd};
            match event {
                Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                    is_code = !is_code
                }
                Event::Start(Tag::Link { dest_url, .. }) => {
                    assert!(dest_url.starts_with(&hub.address), "{page}")
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    assert!(html.contains("details>") || html.contains(MARKER), "{page}")
                }
                Event::Text(text) if !is_code => {
                    assert!(
                        !["@t", "#1", "://", "www.e"]
                            .iter()
                            .any(|live| text.contains(live)),
                        "{page}"
                    )
                }
                _ => {}
            }
        }
    }
}

#[test]
fn a_forks_report_is_saved_by_one_workflow_and_posted_as_text_by_another() {
    let hub = proposing(&tokens::github());
    hub.state().pull["head"]["repo"]["full_name"] = "stranger/app".into();
    hub.ci("--no-comment --save ../saved/report.json").exits(1);
    assert_eq!(hub.writes(), [""; 0]);
    let head = hub.repo.run("git rev-parse HEAD");
    let relay = |head: &str, source: &str| {
        let payload = json!({ "workflow_run": { "head_sha": head, "head_repository": { "full_name": source } } });
        hub.step(
            &hub.repo.at("saved"),
            "workflow_run",
            &payload,
            "steward ci --post report.json",
        )
    };
    relay(&"1".repeat(40), "stranger/app")
        .exits(2)
        .says("not of the commit");
    relay(&head, "other/app")
        .exits(0)
        .says("left the comment alone");
    relay(&head, "stranger/app")
        .exits(0)
        .says("posted the comment");
    assert!(hub.comment().contains("**Steward failed**") && hub.comment().contains("[`c.txt:1`]"));

    let mut forged: Value = serde_json::from_str(&hub.file("saved/report.json")).unwrap();
    forged["digest"]["errors"]["first"][0] =
        json!({ "code": "<b>", "message": "@team\n# Big", "commit": ") <i>", "path": "../../x" });
    hub.repo
        .at("saved")
        .write("report.json", forged.to_string());
    relay(&head, "stranger/app").exits(0);
    assert!(
        ["<b>", "@team", "\n# Big", "<i>", "/../../x)"]
            .iter()
            .all(|markup| !hub.comment().contains(markup)),
        "{}",
        hub.comment()
    );
    hub.repo.at("saved").write("report.json", "## Markdown");
    relay(&head, "stranger/app")
        .exits(2)
        .says("not what `steward ci --save` writes");
}
