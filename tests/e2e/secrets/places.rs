//! Every place in a push where a token can hide.

use crate::support::tokens::{self, base64, wrapped};
use crate::support::{Repo, utf16};

const GITHUB: &str = "error secrets/github";

type Disguise = fn(&str) -> Vec<u8>;

#[test]
fn no_file_hides_a_token_and_its_clean_twin_passes() {
    let files: [(&str, usize, Disguise); 19] = [
        ("le.txt", 2, |value| {
            utf16(&format!("\u{feff}ĊĊ\r\nkey {value}\r\n"), u16::to_le_bytes)
        }),
        ("be.txt", 2, |value| {
            utf16(&format!("\u{feff}one\n{value}"), u16::to_be_bytes)
        }),
        ("unmarked-le.txt", 1, |value| utf16(value, u16::to_le_bytes)),
        ("unmarked-be.txt", 1, |value| utf16(value, u16::to_be_bytes)),
        ("appended-wide.txt", 2, |value| {
            [
                b"plain\n".to_vec(),
                utf16(&format!("{value}\r\n"), u16::to_le_bytes),
            ]
            .concat()
        }),
        ("appended-plain.txt", 2, |value| {
            [
                utf16("\u{feff}wide\n", u16::to_le_bytes),
                format!("{value}\n").into(),
            ]
            .concat()
        }),
        ("latin1.txt", 1, |value| {
            [b"cl\xe9=", value.as_bytes(), b"\xff"].concat()
        }),
        ("no-diff.cfg", 1, |value| value.into()),
        ("program", 1, |value| {
            [b"\x7fELF\0\0\x01failed", value.as_bytes(), b"unknown\0"].concat()
        }),
        ("secret.yaml", 3, |value| {
            format!("kind: Secret\ndata:\n  a: {}\n", base64(value)).into()
        }),
        ("neutral.txt", 1, |value| {
            format!("blob = \"{}\"", base64(format!("{{\"v\": \"{value}\"}}"))).into()
        }),
        ("path.txt", 1, |value| {
            format!("https://shop.io/a/{}", base64(value)).into()
        }),
        ("wrapped.txt", 1, |value| {
            wrapped(
                &base64(format!("{} {value} end", "words ".repeat(16))),
                76,
                "\r\n",
            )
            .into()
        }),
        ("binary.b64", 1, |value| {
            base64([&[0_u8; 100], value.as_bytes(), &[255; 100]].concat()).into()
        }),
        ("run.ipynb", 1, |value| {
            format!(r#"{{"outputs": [{{"text": "done\n\u001b[32m{value}\u001b[0m\n"}}]}}"#).into()
        }),
        ("long.js", 1, |value| {
            format!("{0}'{value}'{0}", "a=1;".repeat(600_000)).into()
        }),
        ("package-lock.json", 1, |value| {
            format!(r#"{{"resolved": "git+https://{value}@git.example.com/a.git"}}"#).into()
        }),
        ("logo.svg", 1, |value| {
            format!("<svg><!--{value}--></svg>").into()
        }),
        ("node_modules/a/index.js", 1, |value| {
            format!("fetch('/a?b=c%20{value}')").into()
        }),
    ];
    let repo = Repo::new();
    repo.write(".gitattributes", "*.cfg -diff\nprogram binary\n");
    files.iter().for_each(|(path, _, disguise)| {
        repo.write(path, disguise("nothing of interest is written here at all"))
    });
    repo.commit_all("feat: clean twins");
    repo.passes("").lacks("secrets/");
    files
        .iter()
        .for_each(|(path, _, disguise)| repo.write(path, disguise(&tokens::github())));
    repo.commit_all("feat: tokens");
    let output = repo.blocks("", GITHUB).says_times(GITHUB, files.len());
    files.iter().fold(output, |output, (path, line, _)| {
        output.says(&format!("{GITHUB} {path}:{line} "))
    });
}

#[test]
fn a_huge_blob_is_streamed_to_its_end_and_across_every_seam() {
    let repo = Repo::new();
    let line = format!("{}\n", "word ".repeat(205).trim_end().split_at(1023).0);
    let mut content = line.repeat(17 * 1024).into_bytes();
    // Steward reads 4 MiB at a time, of which the last 64 KiB belong to the next window.
    let places = [
        (4 << 20) - (64 << 10) - 20,
        (4 << 20) - 20,
        content.len() - 42,
    ];
    for place in places {
        content[place - 1..place + 41]
            .copy_from_slice(format!(" {} ", tokens::github()).as_bytes());
    }
    let lines = places.map(|place| content[..place].split(|&byte| byte == b'\n').count());
    repo.commit("huge.txt", content, "feat: huge");
    let output = repo.blocks("", GITHUB).says_times(GITHUB, 3);
    lines.iter().fold(output, |output, line| {
        output.says(&format!("huge.txt:{line} "))
    });
}

#[test]
fn a_token_that_a_later_commit_deletes_still_blocks_and_the_help_takes_it_out() {
    let repo = Repo::new();
    let added = repo.commit("x.txt", tokens::github(), "feat: add");
    repo.commit("x.txt", "clean\n", "fix: remove");
    let output = repo
        .blocks("", GITHUB)
        .says_times(GITHUB, 1)
        .says(&format!("commit {} holds it", &added[..10]))
        .says("is not enough");
    let commands: Vec<_> = output
        .stderr
        .lines()
        .find(|line| line.contains("fix:"))
        .unwrap()
        .split('`')
        .skip(1)
        .step_by(2)
        .collect();
    let [rebase, "edit", add, amend, resume] = commands[..] else {
        panic!("{commands:?}")
    };
    repo.run(&format!("GIT_SEQUENCE_EDITOR=\"sed -i.old '/feat: add/s/^pick/edit/'\" {rebase} && echo clean > x.txt && {add} && {amend} && {resume}"));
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
    let token = tokens::github();
    let ways = [
        format!("git commit -q --allow-empty -m 'feat: x' -m 'with {token}'"),
        format!("git commit -q --allow-empty -m 'feat: x' --author '{token} <a@example.invalid>'"),
        format!("touch {token}.txt && git add -A && git commit -qm 'feat: x'"),
        format!("ln -s {token} link && git add -A && git commit -qm 'feat: x'"),
        format!("git switch -qc {token}"),
    ];
    for way in ways {
        let repo = Repo::new();
        repo.run(&way);
        repo.blocks("origin HEAD", GITHUB).lacks(&token[4..]);
    }
}

#[test]
fn a_published_token_does_not_block_an_edit_a_move_a_rebase_or_its_deletion() {
    let repo = Repo::new();
    let token = tokens::github();
    repo.commit("old.txt", format!("{token}\n"), "feat: old");
    repo.publish("");
    let changes = [
        "git commit -q --amend -m 'feat: reworded'",
        "echo more >> old.txt && git commit -qam 'feat: edit'",
        "git mv old.txt new.txt && seq 100 >> new.txt && git commit -qam 'feat: move and rewrite'",
        "git rm -q new.txt && git commit -qm 'fix: delete'",
    ];
    for change in changes {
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
    repo.commit("keys.txt", &old, "feat: old");
    repo.publish("");
    repo.commit(
        "keys.txt",
        format!("{old}\n{}", tokens::github()),
        "feat: new",
    );
    repo.blocks("", "keys.txt:2").says_times(GITHUB, 1);
}
