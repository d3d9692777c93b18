//! These tests cover every place in a push where a token can hide.

use crate::support::tokens::{self, base64, wrapped};
use crate::support::{Repo, utf16};

const GITHUB: &str = "error secrets/github";

/// A `HidingPlace` is a file that holds a value in some awkward way.
struct HidingPlace {
    path: &'static str,
    content: Vec<u8>,
    /// The finding is expected on this line.
    line: usize,
}

impl HidingPlace {
    fn new(path: &'static str, content: impl Into<Vec<u8>>) -> Self {
        Self {
            path,
            content: content.into(),
            line: 1,
        }
    }

    fn on_line(self, line: usize) -> Self {
        Self { line, ..self }
    }
}

/// Returns files that each hold a new `value` in an encoding other than UTF-8.
fn in_other_encodings(value: fn() -> String) -> Vec<HidingPlace> {
    let file = HidingPlace::new;
    let little = |text: String| utf16(&text, u16::to_le_bytes);
    let big = |text: String| utf16(&text, u16::to_be_bytes);

    let appended_wide = [b"plain\n".to_vec(), little(value() + "\r\n")];
    let appended_plain = [little("\u{feff}wide\n".into()), (value() + "\n").into()];
    vec![
        // In UTF-16, each `Ċ` holds the byte of a line feed.
        file(
            "le.txt",
            little(format!("\u{feff}ĊĊ\r\nkey {}\r\n", value())),
        )
        .on_line(2),
        file("be.txt", big(format!("\u{feff}one\n{}", value()))).on_line(2),
        file("unmarked-le.txt", little(value())),
        file("unmarked-be.txt", big(value())),
        file("appended-wide.txt", appended_wide.concat()).on_line(2),
        file("appended-plain.txt", appended_plain.concat()).on_line(2),
        file(
            "latin1.txt",
            [b"cl\xe9=", value().as_bytes(), b"\xff"].concat(),
        ),
    ]
}

/// Returns files that each hold a new `value` in base64.
fn in_base64(value: fn() -> String) -> Vec<HidingPlace> {
    let file = HidingPlace::new;

    let manifest = format!("kind: Secret\ndata:\n  a: {}\n", base64(value()));
    let json = base64(format!("{{\"v\": \"{}\"}}", value()));
    let prose = base64(format!("{} {} end", "words ".repeat(16), value()));
    let binary = [&[0; 100], value().as_bytes(), &[255; 100]].concat();
    vec![
        file("secret.yaml", manifest).on_line(3),
        file("neutral.txt", format!("blob = \"{json}\"")),
        file("path.txt", format!("https://shop.io/a/{}", base64(value()))),
        file("wrapped.txt", wrapped(&prose, 76, "\r\n")),
        file("binary.b64", base64(binary)),
    ]
}

/// Returns files that each hold a new `value`, and that a diff or another scanner would skip.
fn in_unread_files(value: fn() -> String) -> Vec<HidingPlace> {
    let file = |path, template: &str| HidingPlace::new(path, template.replace("VALUE", &value()));

    let minified = format!("{0}'VALUE'{0}", "a=1;".repeat(600_000));
    vec![
        file("no-diff.cfg", "VALUE"),
        file("program", "\x7fELF\0\0\x01failedVALUEunknown\0"),
        file(
            "run.ipynb",
            r#"{"outputs": [{"text": "done\n\u001b[32mVALUE\u001b[0m\n"}]}"#,
        ),
        file("long.js", &minified),
        file(
            "package-lock.json",
            r#"{"resolved": "git+https://VALUE@git.example.com/a.git"}"#,
        ),
        file("logo.svg", "<svg><!--VALUE--></svg>"),
        file("node_modules/a/index.js", "fetch('/a?b=c%20VALUE')"),
    ]
}

/// Commits a new `value` in every hiding place, and returns the places.
fn commit_in_every_place(repo: &Repo, value: fn() -> String) -> Vec<HidingPlace> {
    let mut places = in_other_encodings(value);
    places.extend(in_base64(value));
    places.extend(in_unread_files(value));

    for place in &places {
        repo.write(place.path, &place.content);
    }
    repo.commit_all("feat: files");
    places
}

#[test]
fn no_file_hides_a_token_and_the_same_files_pass_without_one() {
    let repo = Repo::new();
    repo.write(".gitattributes", "*.cfg -diff\nprogram binary\n");

    commit_in_every_place(&repo, || {
        "nothing of interest is written here at all".into()
    });
    repo.passes("").lacks("secrets/");

    let places = commit_in_every_place(&repo, tokens::github);
    let mut output = repo.blocks("", GITHUB).says_times(GITHUB, places.len());
    for HidingPlace { path, line, .. } in places {
        output = output.says(&format!("{GITHUB} {path}:{line} "));
    }
}

#[test]
fn a_huge_blob_is_streamed_to_its_end_and_across_every_seam() {
    // Steward reads one window at a time, and the end of each also belongs to the next.
    const WINDOW: usize = 4 << 20;
    const OVERLAP: usize = 64 << 10;

    let kibibyte_line = "word ".repeat(204) + "wor\n";
    let mut content = kibibyte_line.repeat(17 * 1024);
    let offsets = [WINDOW - OVERLAP - 21, WINDOW - 21, content.len() - 43];
    for offset in offsets {
        let token = format!(" {} ", tokens::github());
        content.replace_range(offset..offset + token.len(), &token);
    }

    let repo = Repo::new();
    repo.commit("huge.txt", &content, "feat: huge");

    let mut output = repo.blocks("", GITHUB).says_times(GITHUB, offsets.len());
    for offset in offsets {
        let line = 1 + content[..offset].matches('\n').count();
        output = output.says(&format!("huge.txt:{line} "));
    }
}

#[test]
fn a_token_that_a_later_commit_deletes_still_blocks_and_the_help_takes_it_out() {
    let repo = Repo::new();
    let added = repo.commit("x.txt", tokens::github(), "feat: add");
    repo.commit("x.txt", "clean\n", "fix: remove");

    let output = repo
        .blocks("", GITHUB)
        .says_times(GITHUB, 1)
        .says(&format!("out of commit {}", &added[..10]))
        .says("is not enough");

    repo.run(&output.commands());

    repo.passes("");
}

#[test]
fn a_merge_is_blamed_for_what_no_parent_has() {
    let repo = Repo::new();
    repo.run("git switch -qc x master~1");
    repo.commit("published.txt", tokens::github(), "feat: x");
    repo.publish("origin x");

    repo.run("git switch -q master && git merge -q --no-commit x");
    let merge = repo.commit("a.txt", tokens::github(), "Merge x");
    repo.blocks("", GITHUB)
        .says_times(GITHUB, 1)
        .says(&format!("a.txt:1 in {}", &merge[..10]));

    repo.run("echo a > a.txt && git commit -qa --amend --no-edit");
    repo.passes("");
}

#[test]
fn messages_names_and_links_are_read_too() {
    let repo = Repo::new();
    let token = tokens::github();

    for script in [
        format!("git commit -q --allow-empty -m 'feat: x' -m 'with {token}'"),
        format!("git commit -q --allow-empty -m 'feat: x' --author '{token} <a@example.invalid>'"),
        format!("touch {token}.txt && git add -A && git commit -qm 'feat: x'"),
        format!(
            "touch {token} && ln -s {token} link && rm {token} &&
             git add -A && git commit -qm 'feat: x'"
        ),
        format!("git switch -qc {token}"),
    ] {
        repo.run(&format!("git reset -q --hard origin/master && {script}"));

        repo.blocks("origin HEAD", GITHUB).lacks(&token[4..]);
    }
}

#[test]
fn a_published_token_does_not_block_an_edit_a_move_a_rebase_or_its_deletion() {
    let repo = Repo::new();
    let token = tokens::github();
    repo.commit("old.txt", format!("{token}\n"), "feat: old");
    repo.publish("");

    for change in [
        "git commit -q --amend -m 'feat: reworded'",
        "echo more >> old.txt && git commit -qam 'feat: edit'",
        "git mv old.txt new.txt && seq 100 >> new.txt && git commit -qam 'feat: move and rewrite'",
        "git rm -q new.txt && git commit -qm 'fix: delete'",
    ] {
        repo.run(change);
        repo.passes("-f").lacks("secrets/");
    }

    repo.commit("back.txt", &token, "feat: bring it back");
    repo.blocks("", GITHUB);
}

#[test]
fn a_published_token_does_not_excuse_a_new_one_beside_it() {
    let repo = Repo::new();
    let old = tokens::github();
    let new = tokens::github();
    repo.commit("keys.txt", &old, "feat: old");
    repo.publish("");

    repo.commit("keys.txt", format!("{old}\n{new}"), "feat: new");

    repo.blocks("", "keys.txt:2").says_times(GITHUB, 1);
}
