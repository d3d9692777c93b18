//! No output and no stored file holds a secret's value.

use crate::support::tokens::{self, make};
use crate::support::{CONVENTIONAL, Output, Repo};

/// Half of a value is a leak too.
#[track_caller]
fn assert_hidden(mut output: Output, values: &[&str]) -> Output {
    for piece in values
        .iter()
        .flat_map(|value| value.as_bytes()[4..].chunks_exact(10))
    {
        output = output.lacks(str::from_utf8(piece).unwrap());
    }
    output
}

#[test]
fn no_format_shows_a_value_through_any_finding() {
    let repo = Repo::with(&format!("{CONVENTIONAL}max-subject = 50\n"));
    let [first, second, in_subject] = [(); 3].map(|()| tokens::github());
    let plain = make("{an:32}");
    repo.write(
        "keys.js",
        format!("api_key = '{plain}'\nconsole.log('{first}')\nconsole.log('{second}')"),
    );
    repo.commit_all(&format!(
        "A subject that is rather long, and then {in_subject}"
    ));
    repo.commit_all(&format!("fixup! now {plain}"));
    let values = [&*first, &second, &in_subject, &plain];
    for command in [
        "git push",
        "steward check",
        "steward check --format json",
        "steward check --all",
        "steward check --history --format json",
    ] {
        assert_hidden(repo.sh(command).exits(1).says("secrets/github"), &values);
    }
    assert_hidden(
        repo.sh("steward check --only commit")
            .says("commit/format")
            .says("commit/length"),
        &values[..3],
    );
    assert_hidden(repo.sh(&format!("steward check {first}")).exits(2), &values);
    assert_hidden(
        repo.sh(&format!(
            "steward allow --all --reason 'not {first}' && cat steward.toml .git/steward/*/*"
        )),
        &values,
    );
}

#[test]
fn build_output_is_redacted_before_it_is_cut() {
    let repo = Repo::with(
        "[[build]]\nrun = \"cat $HOME/output; echo $DEPLOY_TOKEN; . ./.env; echo $API_KEY; echo the end; false\"\n",
    );
    let [plain, coloured, far, encoded] = [(); 4].map(|()| tokens::github());
    let (key, variable, assigned) = (
        tokens::pem("PRIVATE KEY", "\n"),
        make("{an:30}"),
        make("{an:30}"),
    );
    let loaded = make("{an:30}");
    repo.write(".gitignore", ".env");
    repo.write(".env", format!("API_KEY={loaded}"));
    let lines = [
        key.replace('\n', "\napp-1 | "),
        "filler\n".repeat(16),
        plain.clone(),
        format!("{}\u{1b}[1m{}", &coloured[..20], &coloured[20..]),
        format!("{} {far}", "x".repeat(380)),
        tokens::base64(&encoded),
        format!("password={assigned}\n"),
    ];
    repo.write("../home/output", lines.join("\n"));
    repo.commit("c.txt", "c\n", "feat: c");
    let key_line = key.lines().nth_back(2).unwrap();
    for command in ["git push", "steward check --format json"] {
        let output = repo
            .sh(&format!("DEPLOY_TOKEN={variable} {command}"))
            .exits(1)
            .says("the end")
            .says("[redacted]");
        assert_hidden(
            output,
            &[
                &plain,
                &coloured,
                &far,
                &tokens::base64(&encoded),
                key_line,
                &variable,
                &assigned,
                &loaded,
            ],
        );
    }
}

#[test]
fn an_error_or_a_diff_does_not_quote_a_value() {
    let repo = Repo::new();
    let token = tokens::github();
    repo.write("steward.toml", format!("bots = \"{token}\"\n"));
    assert_hidden(repo.check("").exits(2).says("line 1"), &[&token]);
    repo.script(
        ".git/hooks/pre-commit",
        &format!("#!/bin/sh\nexport A={token}\n"),
    );
    assert_hidden(
        repo.sh("steward install --pre-commit --dry-run")
            .exits(0)
            .says("export A="),
        &[&token],
    );
}
