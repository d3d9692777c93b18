//! The command of a finding about a misplaced file fixes it, whatever the file is called.

use crate::support::{Repo, rule};

#[test]
fn the_command_works_from_any_folder_and_runs_nothing_else() {
    let skill = |name: &str| rule(&format!("name: {name}\ndescription: Does {name}."), "Text.");
    let misplaced = [
        vec!["skills/it's $(touch ran) [a]/skill.md"],
        vec![
            "skills/a/skill.md",
            "skills/b/skill.md",
            "skills/-c/skill.md",
            "skills/d/skill.md",
            "skills/e/skill.md",
            "skills/f/skill.md",
        ],
        vec![".claude/skills/group/`touch ran`/SKILL.md"],
    ];

    let mut cases: Vec<Vec<(&str, String)>> = Vec::new();
    for paths in misplaced {
        let names = ["one", "two", "three", "four", "five", "six"].map(skill);
        cases.push(paths.into_iter().zip(names).collect());
    }
    cases.push(vec![(
        ".github/instructions/a; touch ran.md",
        rule("applyTo: a.txt", "Text."),
    )]);

    for files in &cases {
        for is_committed in [false, true] {
            let repo = Repo::new();
            for (path, text) in files {
                repo.write(path, text);
            }
            if is_committed {
                repo.commit_all("feat: add");
            }

            let findings = repo.check("--only skills,rules").findings();
            assert_eq!(findings.len(), 1, "{findings:?}");
            let commands = findings[0]["commands"].as_array().unwrap();
            assert_eq!(commands.len(), 1, "{findings:?}");
            repo.run(&format!(
                "mkdir deep && cd deep && {}",
                commands[0].as_str().unwrap()
            ));

            repo.check("--only skills,rules").finds(&[]);
            assert_eq!(repo.run("find . -name 'ran*'"), "");
        }
    }
}
