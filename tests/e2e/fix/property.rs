//! This test repairs random histories, and holds each result to what `steward fix` promises.

use super::fixture::POLICY;
use crate::support::{Repo, tokens};

const HISTORIES: usize = 6;
const STEPS: usize = 12;

/// Makes one random commit, or a merge of a short side branch. `number` makes its names unique.
fn take_step(repo: &Repo, random: &mut fastrand::Rng, number: usize, secret: &str) {
    let file = format!("folder{}/file{number}", number % 3);
    let subject = format!("feat: step {number}.");

    match random.u8(..8) {
        0 => repo.commit(
            &file,
            "text\n",
            &format!("{subject}\n\nCo-Authored-By: A\n"),
        ),
        1 => repo.commit(
            "leak.py",
            format!("key = '{secret}'\nstep = {number}\n"),
            &subject,
        ),
        2 => repo.commit(".env", format!("PRIVATE={number}\n"), &subject),
        3 => {
            repo.run("rm -f .env leak.py");
            repo.commit(&file, "text\n", &subject)
        }
        4 => repo.commit(&file, "text\n", "fixup! feat: start"),
        5 => {
            repo.run(&format!("git switch -qc side{number}"));
            take_step(repo, random, number + 100, secret);
            repo.run("git switch -q -");
            repo.commit(&file, "text\n", &subject);
            repo.run(&format!("git merge -q --no-edit side{number}"))
        }
        _ => repo.commit(&file, "text\n", &subject),
    };
}

#[test]
fn any_history_passes_afterwards_loses_nothing_and_can_be_restored() {
    let mut random = fastrand::Rng::with_seed(tokens::seed());

    for _ in 0..HISTORIES {
        let repo = Repo::with(POLICY);
        let secret = tokens::github();
        repo.commit("start", "text\n", "feat: start");
        for number in 0..STEPS {
            take_step(&repo, &mut random, number, &secret);
        }
        repo.commit("end", "text\n", "feat: end\n\nCo-Authored-By: A\n");
        let old_tip = repo.id("HEAD");
        let before = repo.git_state();

        repo.fixes("");
        repo.fixes("--undo");
        assert_eq!(repo.git_state(), before);
        repo.fixes("");
        repo.fixes("").says("nothing to fix");

        let differences = repo.run(&format!("git diff --name-only {old_tip} HEAD"));
        assert!(
            differences
                .lines()
                .all(|path| [".env", "leak.py"].contains(&path)),
            "{differences}"
        );

        repo.passes("--all origin");
        assert!(!repo.origin_holds(&secret) && !repo.origin_holds("PRIVATE="));
        repo.run("git fsck --strict");

        repo.run("git add -A");
        assert_eq!(
            repo.run("git write-tree"),
            repo.id(&format!("{old_tip}^{{tree}}"))
        );
    }
}
