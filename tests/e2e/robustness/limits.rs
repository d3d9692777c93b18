//! Input past each limit of docs/limits.md, and its twin within it, with 1 GiB of memory.

use serde_json::{Value, json};

use crate::support::agent::payload;
use crate::support::{Output, Repo, as_saved, rule, tokens, utf16};

const SHORTCUT: &str = "git push --no-verify";
const RULE: &str = ".claude/rules/r.md";

fn capped(repo: &Repo, script: &str) -> Output {
    repo.sh(&format!("ulimit -d 1048576 2>/dev/null; {script}"))
        .lacks("panicked")
}

fn numbered(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

/// Just over 4 MiB.
fn bulk() -> String {
    format!("{}\n", "~ ".repeat(2047)).repeat(1025)
}

fn answer(repo: &Repo, input: impl AsRef<[u8]>) -> Output {
    repo.write("../payload", input);
    capped(repo, "steward hook agent < ../payload").exits(0)
}

/// `extra` is JSON for one more field of the tool's input.
fn call(repo: &Repo, name: &str, command: &str, extra: &str) -> String {
    let mut payload = payload(repo, name);
    let key = if payload["toolArgs"].is_null() {
        "tool_input"
    } else {
        "toolArgs"
    };
    payload[key] = json!({ "extra": "EXTRA", "command": command });
    payload.to_string().replace("\"EXTRA\"", extra)
}

fn runs(repo: &Repo, command: &str) -> Output {
    answer(repo, call(repo, "claude/pre-push", command, "0"))
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn a_payload_past_a_limit_is_denied_in_its_hosts_envelope() {
    let repo = Repo::new();
    let list = |items: usize| format!("[{}0]", "0,".repeat(items));
    let text = |bytes: usize| format!("\"{}\"", "a".repeat(bytes));
    for (within, past, limit) in [
        (nested(100), nested(100_000), "127 levels"),
        (list(200_000), list(250_000), "250,000"),
        (text(1 << 20), text(16 << 20), "16 MiB"),
    ] {
        assert_eq!(
            answer(&repo, call(&repo, "claude/pre-push", "ls", &within)).stdout,
            "{}\n"
        );
        answer(&repo, call(&repo, "claude/pre-push", SHORTCUT, &past))
            .says("\"deny\"")
            .says(limit)
            .says("smaller");
    }
    answer(
        &repo,
        call(&repo, "gemini/pre-push", "git push", &nested(200)),
    )
    .says("{\"decision\":\"deny\"");
    answer(
        &repo,
        call(&repo, "copilot/pre-push", "git push", &nested(200)),
    )
    .says("{\"permissionDecision\":\"deny\"");
    let encoded = format!("{{\"extra\": {}, \"command\": \"git push\"}}", nested(200));
    answer(
        &repo,
        json!({ "toolName": "bash", "toolArgs": encoded }).to_string(),
    )
    .says("127 levels");
    let long_path =
        json!({ "tool_name": "Write", "tool_input": { "file_path": "a/".repeat(20_000) } });
    answer(&repo, long_path.to_string()).says("32 KiB for a path");
    // What has run cannot be refused.
    assert_eq!(
        answer(
            &repo,
            call(&repo, "claude/post-commit", "git push", &nested(200))
        )
        .stdout,
        "{}\n"
    );
}

#[test]
fn a_payload_is_read_however_it_is_encoded_and_a_broken_one_hides_no_push() {
    let repo = Repo::new();
    let whole = call(&repo, "claude/pre-push", SHORTCUT, "\"caf@\"");
    let latin = whole
        .bytes()
        .map(|byte| if byte == b'@' { 0xe9 } else { byte })
        .collect();
    for bytes in as_saved(&whole)
        .map(|(_, bytes)| bytes)
        .into_iter()
        .chain([latin])
    {
        answer(&repo, bytes).says("would switch the push gate off");
    }
    for (command, is_denied) in [
        ("true\ngit push", true),
        ("steward uninstall", true),
        ("git status", false),
    ] {
        let whole = call(&repo, "claude/pre-push", command, "0");
        let unmarked = utf16(&whole, u16::to_le_bytes);
        for broken in [
            whole[..whole.len() - 1].into(),
            whole.replace("\"command\"", "\"cmd\"").into(),
            unmarked,
        ] {
            answer(&repo, broken).says_times("payload cannot be read", usize::from(is_denied));
        }
    }
}

#[test]
fn a_command_past_a_limit_is_searched_as_text() {
    let repo = Repo::new();
    repo.run("steward uninstall");
    let commands = [
        format!("echo {}", "a".repeat(256 << 10)),
        "$(".repeat(17) + &")".repeat(17),
        "case a in a) ".repeat(40),
        "if ".repeat(50_000),
        format!("[[ {}a ]]", "! ".repeat(50_000)),
        format!("echo {}", "$[".repeat(50_000)),
        "$(echo ')' ".repeat(10_000),
        format!("a=aaaaaaaa{}", "; a=$a$a".repeat(60)),
        format!("export a={}{}", "a".repeat(200_000), "; b".repeat(4000)),
        "while a; do ".repeat(14) + "b" + &"; done".repeat(14),
    ];
    for command in &commands {
        runs(&repo, &format!("{command}; git push")).says("seems to push, and is too involved");
        assert_eq!(
            runs(&repo, &format!("{command}; git status")).stdout,
            "{}\n"
        );
    }
    for change in [
        "steward allow --all",
        "git config core.hooksPath x",
        "rm .git/hooks/pre-push",
    ] {
        runs(&repo, &format!("{}; {change}", commands[1])).says("seems to change the gate");
    }
    let long = numbered(300, |step| {
        format!("if [ -e f{step} ]; then v{step}=\"$(echo a)\"; fi\n")
    });
    assert_eq!(runs(&repo, &format!("{long}git push")).stdout, "{}\n");
    runs(&repo, &format!("rm 'hook{}'", "*a".repeat(60_000))).says("{}");
}

#[test]
fn settings_past_a_limit_are_refused() {
    let repo = Repo::new();
    let deny = |globs: usize| {
        format!(
            "[files]\ndeny = [{}]\n",
            numbered(globs, |at| format!("'*.x{at}',"))
        )
    };
    let cases = [
        ("steward.toml", bulk(), "4 MiB"),
        (
            ".gitleaksignore",
            bulk(),
            ".gitleaksignore: the file is over the limit of 4 MiB",
        ),
        (
            "steward.toml",
            format!("a = [{}]", "{a=1},".repeat(600_000)),
            "200,000",
        ),
        (
            "steward.toml",
            format!("a = {}", nested(10_000)),
            "recursion",
        ),
        ("steward.toml", deny(5001), "5,000 globs and patterns"),
        (
            "steward.toml",
            format!("[commit]\npattern = '{}'", "a".repeat(300_000)),
            "256 KiB",
        ),
    ];
    for (file, text, limit) in cases {
        repo.write(file, text);
        capped(&repo, "steward check").exits(2).says(limit);
        repo.run(&format!("rm {file}"));
    }
    repo.write("steward.toml", deny(5000));
    repo.write("a.x4999", "");
    capped(&repo, "steward check")
        .exits(1)
        .says("files/private a.x4999");
}

#[test]
fn init_says_what_is_too_large_to_carry_over() {
    let repo = Repo::empty();
    repo.write(".gitleaks.toml", "#\n".repeat(300_000));
    repo.write(".gitguard-deny", "#\n".repeat(40_000));
    capped(&repo, "steward init --dry-run")
        .exits(0)
        .says("limit of 512 KiB")
        .says("limit of 64 KiB");
    repo.write(
        ".gitguard-deny",
        numbered(400, |at| format!("a{at}*b*c*d*e\n")),
    );
    capped(&repo, "steward init --dry-run")
        .exits(0)
        .says("steward.toml cannot hold it");
}

#[test]
fn a_rule_past_a_limit_is_an_error() {
    let repo = Repo::new();
    let bomb = numbered(12, |at| {
        format!(
            "k{}: &k{} [{}]\n",
            at + 1,
            at + 1,
            format!("*k{at},").repeat(9)
        )
    });
    let cases = [
        (format!("description: {}", "a".repeat(8 << 10)), "8 KiB"),
        (format!("k0: &k0 [a]\n{bomb}paths: *k12"), "not valid YAML"),
        (
            format!(
                "a: &a {}\npaths: [{}]",
                "a".repeat(4000),
                "*a,".repeat(1000)
            ),
            "`paths:`",
        ),
        (format!("paths: '{}'", "{a,b}".repeat(40)), "1000 globs"),
        (
            format!("paths: '{}{}'", "{a,b}".repeat(9), "*a".repeat(3000)),
            "32 KiB of globs",
        ),
        (
            format!("steward:\n  forbid: [{}]", "a,".repeat(101)),
            "100 patterns",
        ),
    ];
    for (frontmatter, limit) in cases {
        repo.write(RULE, rule(&frontmatter, "Text."));
        capped(&repo, "steward check")
            .says("rules/invalid")
            .says(limit);
    }
    // The most globs that a rule may have still match.
    repo.write(
        RULE,
        rule(
            &format!(
                "paths: '{}{}'\nsteward:\n  forbid: bad",
                "{a,b}".repeat(9),
                "*c".repeat(27)
            ),
            "",
        ),
    );
    repo.write(&("b".repeat(9) + &"c".repeat(27)), "bad\n");
    capped(&repo, "steward check")
        .exits(1)
        .says("rules/forbidden")
        .lacks("rules/invalid");
}

#[test]
fn huge_files_are_named_when_new_and_block_nothing_once_old() {
    let repo = Repo::new();
    repo.write(
        RULE,
        rule("paths: '*.txt'\nsteward:\n  forbid: bad", &bulk()),
    );
    repo.write(
        "skills/big/SKILL.md",
        rule("name: big\ndescription: Is big.", &bulk()),
    );
    repo.write("README.md", bulk());
    repo.write(".claude/settings.json", nested(100_000));
    repo.commit_all("feat: x");
    let output = capped(&repo, "git push")
        .exits(1)
        .says("a rule's limit of 4 MiB")
        .lacks("skills/frontmatter");
    let output = output
        .says("links did not check all of")
        .says("drift did not check all of");
    output.says("hooks of .claude/settings.json are not checked");
    repo.publish("");
    repo.commit("c.md", "[Good](README.md#unknown)\n", "feat: c");
    repo.passes("").lacks("not check").lacks("warning");
    repo.commit("c.txt", "bad\n", "feat: c");
    repo.blocks("", "rules/forbidden");
}

#[test]
fn a_page_past_a_limit_is_named() {
    let repo = Repo::new();
    repo.skill("skills/one");
    let dead = |links: usize| numbered(links, |at| format!("[a](gone{at}.md)\n"));
    let counts = |counts: usize| "This plugin has 1 skill.\n\n".repeat(counts);
    let on_one_line = |bytes: usize| "a ".repeat(bytes / 2) + &dead(1);
    let indexes = |indexes: usize| "## Skills\n".repeat(indexes);
    let pages = [
        (dead(1000), dead(1001), "links"),
        (on_one_line(16_000), on_one_line(17_000), "links"),
        ("[".repeat(500_000), "[".repeat(500_001), "links"),
        (counts(2000), counts(2001), "drift"),
        (
            "This has 1 skill. ".to_owned() + &"a".repeat(3900),
            "This plugin has 1 skill. ".repeat(200),
            "drift",
        ),
        (indexes(2000), indexes(2001), "drift"),
    ];
    for (within, past, check) in pages {
        repo.write("README.md", within);
        capped(&repo, "steward check")
            .exits(0)
            .lacks("did not check");
        repo.write("README.md", past);
        capped(&repo, "steward check")
            .exits(0)
            .says(&format!("{check} did not check all of README.md"));
    }
    repo.write(
        "README.md",
        "# a\n".repeat(30_000) + &"[a](#a-29999)\n".repeat(30_000) + "[a](#a-30000)\n",
    );
    capped(&repo, "steward check --format json").finds(&["warning links/broken README.md:60001"]);
    repo.write(&("a/".repeat(101) + "deep.md"), "Text.");
    capped(&repo, "steward check").says("deep.md: the limit for a file");
}

#[test]
fn a_file_whose_lines_cannot_be_seen_is_named_with_the_cause() {
    let repo = Repo::new();
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(Save, &str); 3] = [
        (
            |text| text.replace('\n', "\r").into(),
            "carriage returns alone",
        ),
        (|text| utf16(text, u16::to_le_bytes), "no byte order mark"),
        (|text| utf16(text, u16::to_be_bytes), "no byte order mark"),
    ];
    for (save, cause) in ways {
        repo.write(RULE, save(&rule("steward:\n  forbid: bad", "Text.")));
        repo.write(
            ".claude/agents/a.md",
            save(&rule("name: a\ndescription: Is a.", "Text.")),
        );
        repo.write("README.md", save("# Title\n\nText.\n"));
        let output = repo.check("").exits(1);
        let output = output.finds(&[
            "error rules/invalid .claude/rules/r.md:1",
            "warning skills/frontmatter .claude/agents/a.md:1",
        ]);
        assert!(
            output
                .findings()
                .iter()
                .all(|finding| finding["message"].to_string().contains(cause))
        );
        output.says("README.md may be misread");
    }
}

#[test]
fn another_letter_case_is_named_and_other_line_ends_are_read() {
    let repo = Repo::new();
    repo.write(".claude/Rules/r.md", "Text.");
    repo.write(".claude-plugin/Plugin.json", "{}");
    repo.write(".claude/rules/Fine.md", "Text.");
    repo.write(
        ".claude/agents/a.md",
        rule("Name: a\ndescription: Is a.", "Text."),
    );
    repo.write(".gitleaksignore", "# Why.\rx.txt:github-pat:1\r");
    repo.commit("x.txt", tokens::github(), "feat: x");
    let output = repo
        .passes("")
        .says("letter case: .claude-plugin/Plugin.json and .claude/Rules/r.md. Rename");
    output.says("`Name:` is written `name:`").says("1 accepted");
}

#[test]
fn an_export_past_its_limit_is_not_imported() {
    let repo = Repo::new();
    let entry = json!({ "kind": "note", "text": "Lock first" });
    repo.write(
        "../export",
        format!(
            "{{\"entries\": [{}{entry}]}}",
            format!("{entry},").repeat(200_000)
        ),
    );
    capped(&repo, "steward memory import ../export")
        .exits(2)
        .says("200,000 entries");
    repo.sh("steward memory export").lacks("Lock first");
    repo.write("../export", json!({ "entries": [entry] }).to_string());
    capped(
        &repo,
        "steward memory import ../export && steward memory export",
    )
    .exits(0)
    .says("Lock first");
}

#[test]
fn a_stage_block_past_its_limit_is_not_stored() {
    let repo = Repo::new();
    let reply = |artifacts: usize| -> Value {
        let fields = "Status: READY\nReady for next stage: yes\nFrom: a\nTo: b";
        let report = format!("## Stage Complete\n{fields}\n### Summary\nDone.\n### Artifacts\n");
        repo.event(
            "SubagentStop",
            json!({ "last_assistant_message": report + &"- a.txt\n".repeat(artifacts) }),
        )
    };
    assert_eq!(reply(500), json!({}));
    assert!(reply(501).to_string().contains("more than 500 artifacts"));
}
