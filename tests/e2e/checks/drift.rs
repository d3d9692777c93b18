//! Counts and indexes.

use crate::support::{Repo, as_saved, rule};

const NAMES: [&str; 6] = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta"];

/// Six skills, all published.
fn six() -> Repo {
    let repo = Repo::new();
    NAMES
        .iter()
        .for_each(|name| repo.skill(&format!("skills/{name}")));
    repo.settle();
    repo
}

/// Each is a file and what it holds, with the last `N` for the number.
const CLAIMS: [(&str, &str); 27] = [
    ("README.md", "# Kit\n\nThis kit has N\nskills in all.\n"),
    ("README.md", "# Kit\n\nThis kit has\nN skills in all.\n"),
    (
        "README.md",
        "# Kit\n\nN production-ready, battle-tested skills.\n",
    ),
    (
        "README.md",
        "# Kit\n\n## Inside\n\n| Skills | Pages |\n|---|---|\n| N | 2 |\n",
    ),
    (
        "README.md",
        "![](https://img.shields.io/badge/N_skills-blue)\n",
    ),
    (
        "README.md",
        "![](https://img.shields.io/static/v1?label=skills&message=N&color=red)\n",
    ),
    ("README.md", "# Kit\n\nA N-skill toolkit.\n"),
    ("README.md", "# Kit\n\nThis kit has `N` skills.\n"),
    ("README.md", "# Kit\n\nThis kit has N&nbsp;skills.\n"),
    (
        "docs/a.md",
        "# A\n\n```\nkit/\n├── docs/\n└── skills/ (N)\n```\n",
    ),
    (
        "docs/a.md",
        "# A\n\n```\nkit/\n├── docs/\n└── skills/ ← N skill folders\n```\n",
    ),
    ("README.md", "# Kit\n\nA set of N skills for writers.\n"),
    (
        "README.md",
        "# Kit\n\n## Use\n\nThis plugin has N production-ready skills.\n",
    ),
    ("README.md", "# Kit\n\n## Skills (N)\n"),
    (
        "README.md",
        "# Kit\n\n## Inside\n\n| What | Count |\n|---|---|\n| **Skills** | N |\n",
    ),
    (
        "README.md",
        "# Kit\n\n## Tiers\n\n| Tier | Size |\n|---|---|\n| Free | N skills |\n",
    ),
    (
        "README.md",
        "![](https://img.shields.io/badge/skills-N-blue)\n",
    ),
    (
        "README.md",
        "<img src=\"https://example.invalid/api?text=N%20Skills\">\n",
    ),
    (
        "docs/a.md",
        "We keep <!-- SKILL_COUNT -->N<!-- /skill_count --> of them.\n",
    ),
    (
        "docs/a.md",
        "# A\n\n## Layout\n\n```\nkit/\n├── docs/\n└── skills/   # N skills\n```\n",
    ),
    (
        "docs/a.md",
        "# A\n\n## Use\n\nIt converts all N skills to each format.\n",
    ),
    ("CLAUDE.md", "Total skills: N\n"),
    (
        "GETTING-STARTED.md",
        "# Start\n\n## Cost\n\n**N skills are free.**\n",
    ),
    (
        ".claude-plugin/plugin.json",
        "{\n  \"name\": \"kit\",\n  \"description\": \"N writing skills, and more\"\n}\n",
    ),
    (
        "package.json",
        "{ \"description\": \"A toolkit with N skills\" }\n",
    ),
    (
        "pyproject.toml",
        "[project]\ndescription = \"N skills for writers\"\n",
    ),
    ("start.sh", "echo \"Kit v3.2 ready — N skills loaded\"\n"),
];

#[test]
fn each_kind_of_claim_is_found_and_fixed_and_its_true_twin_passes() {
    let repo = six();
    for (path, claim) in CLAIMS {
        let [wrong, right] = ["5", "6"].map(|number| {
            claim
                .rsplit_once('N')
                .map(|(before, after)| format!("{before}{number}{after}"))
                .unwrap()
        });
        repo.write(path, &right);
        assert_eq!(repo.check("").places(), [""; 0], "{claim}");
        repo.write(path, &wrong);
        let found = repo.check("").exits(0).findings();
        assert_eq!(
            found
                .iter()
                .map(|one| &one["message"])
                .filter(|said| said
                    .as_str()
                    .unwrap()
                    .starts_with("says 5 skills; there are 6"))
                .count(),
            1,
            "{claim}"
        );
        repo.check("--fix").finds(&[]);
        assert_eq!(repo.read(path), right);
        repo.run(&format!("rm {path}"));
    }
}

#[test]
fn what_is_not_a_claim_stays_silent_even_when_it_was_the_total() {
    let repo = six();
    let others = [
        ("CHANGELOG.md", "Now with 6 skills.\n"),
        ("docs/plans/next.md", "All 6 skills get a test.\n"),
        ("docs/audit-2026-03-01.md", "All 6 skills pass.\n"),
        (
            "docs/a.md",
            "# A\n\n## v1.2.0\n\n- 6 skills\n\n## Now\n\n**v1.1 highlights:**\n- 6 skills in all\n",
        ),
        (
            "docs/b.md",
            "Over 5 skills, 6+ skills, about 6 skills, and 2-6 skills.\n",
        ),
        (
            "docs/c.md",
            "Pick 6 skills. We added 6 skills. It has 6 new skills. There are 3 of 6 skills. The 6 skills that write are slow.\n",
        ),
        (
            "docs/d.md",
            "6. Skills load lazily.\n\nStep 6 skills are optional.\n",
        ),
        (
            "docs/e.md",
            "```\n$ kit list\n6 skills found\n```\n\nIt prints `6 skills found`, or \"6 skills\".\n",
        ),
        (
            "docs/f.md",
            "Rival has 6 skills.\n\n- [Other](https://example.invalid) - 6 skills\n\n## Related projects\n\nA pack with 6 skills.\n",
        ),
        (
            "docs/g.md",
            "```\nmy-plugin/\n├── hooks/\n├── agents/\n└── skills/   # 6 skills\n```\n",
        ),
        (
            "docs/h.md",
            "Spawn 6 agents in parallel. Limit: 6 skills per hour.\n",
        ),
        (
            "docs/i.md",
            "We started with 6 skills. Version 1 came with 6 skills.\n\nLast year we added\n6 skills to it.\n",
        ),
        (
            "docs/j.md",
            "A 6-skill pipeline.\n\n| Level | Skills |\n|---|---|\n| Easy | 6 |\n| Total | 6 |\n",
        ),
        ("tools/update.sh", "# Matches '6 skills'\n"),
        ("skills/alpha/references/notes.md", "All 6 skills.\n"),
    ];
    others
        .iter()
        .for_each(|(path, text)| repo.write(path, text));
    repo.write(
        "README.md",
        "# Kit\n\n## Groups\n\n### Writing (4 skills)\n\n- Editing: 2 skills\n",
    );
    repo.settle();
    repo.skill("skills/eta");
    repo.check("--all").finds(&[]);
}

#[test]
fn a_push_reports_the_counts_that_it_made_wrong_in_files_it_did_not_touch() {
    let repo = six();
    repo.write(
        "README.md",
        "# Kit\n\n6 skills.\n\n## Use\n\nInstall the 6 writing skills. There are 9+ skills.\n",
    );
    repo.write("CONTRIBUTING.md", "This repository has 4 skills.\n");
    repo.write(".gitignore", "vendor/\n");
    repo.skill("vendor/skills/other");
    repo.settle();
    repo.check("--all")
        .finds(&["warning drift/count CONTRIBUTING.md:1"]);
    repo.skill("skills/eta");
    repo.commit_all("feat: eta");
    repo.check("origin/master..HEAD").finds(&[
        "warning drift/count README.md:3",
        "warning drift/count README.md:7",
    ]);
    repo.passes("origin master")
        .says("says 6 skills; there are 7")
        .lacks("CONTRIBUTING");
    repo.commit(
        "README.md",
        repo.read("README.md") + "More.\n",
        "docs: more",
    );
    repo.passes("origin master").lacks("warning");
    // Only its history shows that the second line counts them all.
    repo.check("--all")
        .says_times("says 6 skills; there are 7", 2);
    repo.write("README.md", "# Kit\n\nThis kit has 10+ skills.\n");
    repo.check("").says("says 10 or more skills; there are 7");
}

#[test]
fn two_branches_that_each_add_a_skill_drift_when_merged() {
    let repo = six();
    for branch in ["one", "two"] {
        repo.run(&format!("git switch -qc {branch} master"));
        repo.skill(&format!("skills/{branch}"));
        repo.commit("README.md", "7 skills.\n", "feat: a skill");
        repo.passes(&format!("origin {branch}")).lacks("warning");
    }
    repo.run("git merge -q one -m merge");
    repo.passes("origin two").says("says 7 skills; there are 8");
}

#[test]
fn a_plugins_claims_are_compared_with_that_plugin() {
    let repo = Repo::new();
    let entry = |name: &str, said: &str| {
        format!(
            "{{\"name\": \"{name}\", \"source\": \"./plugins/{name}\", \"description\": \"{said}\"}}"
        )
    };
    let market = format!(
        "{{\"description\": \"2 plugins and 5 skills\", \"plugins\": [\n{},\n{}]}}",
        entry("web", "3 web skills"),
        entry("data", "2 skills")
    );
    repo.write(".claude-plugin/marketplace.json", market);
    [
        "web/skills/a",
        "web/skills/b",
        "web/skills/c",
        "data/skills/d",
        "data/skills/e",
    ]
    .iter()
    .for_each(|path| repo.skill(&format!("plugins/{path}")));
    repo.write("plugins/web/README.md", "# Web\n\nIt has 3 skills.\n");
    repo.write(
        "docs/all.md",
        "# All\n\n## Web (3 skills)\n\n## Data (2 skills)\n",
    );
    let rows = "| [web](../plugins/web) | 3 |\n| data | 2 |\n| **Total** | **5** |\n";
    repo.write(
        "docs/sum.md",
        format!("| Plugin | Skills |\n|---|---|\n{rows}"),
    );
    repo.settle();
    repo.check("--all").finds(&[]);
    repo.skill("plugins/web/skills/f");
    let places = [
        ".claude-plugin/marketplace.json:1",
        ".claude-plugin/marketplace.json:2",
        "docs/all.md:3",
        "docs/sum.md:3",
        "docs/sum.md:5",
        "plugins/web/README.md:3",
    ];
    let places = places.map(|place| format!("warning drift/count {place}"));
    repo.check("")
        .says("there are 4 in plugins/web")
        .finds(&places.each_ref().map(String::as_str));
}

#[test]
fn a_paid_tier_is_left_alone_until_its_counts_are_declared() {
    let repo = six();
    repo.write(
        "README.md",
        "# Kit\n\n9 skills (6 free + 3 Pro).\n\nA licence adds the 3 Pro-exclusive skills.\n",
    );
    repo.write(
        "hooks/start.sh",
        "echo \"Kit Pro: 3 additional skills available\"\n",
    );
    let items = |pro: usize| {
        format!(
            "{{\"skills\": [{}]}}",
            [vec!["{}"; 6], vec!["{\"isPro\": true}"; pro]]
                .concat()
                .join(",")
        )
    };
    repo.write("all.json", items(3));
    repo.check("").finds(&[]);
    let count = |name: &str, filter: &str| {
        format!("[[count]]\nname = \"{name}\"\njson = \"all.json\"\nlist = \"skills\"\n{filter}\n")
    };
    repo.write(
        "steward.toml",
        count("skills", "")
            + &count("free skills", "where = { isPro = false }")
            + &count("Pro skills", "where = { isPro = true }"),
    );
    repo.commit_all("feat: declare");
    repo.passes("origin master").lacks("warning");
    repo.commit("all.json", items(4), "feat: one more");
    repo.blocks("origin master", "drift/count")
        .says_times("error drift/count", 4);
    repo.run("steward check --fix");
    assert_eq!(
        repo.read("README.md"),
        "# Kit\n\n10 skills (6 free + 4 Pro).\n\nA licence adds the 4 Pro-exclusive skills.\n"
    );
    repo.commit_all("docs: counts");
    repo.passes("origin master");
    repo.commit("all.json", "{", "chore: break it");
    repo.blocks("origin master", "cannot count skills in all.json");
}

#[test]
fn init_declares_a_count_that_the_docs_state_and_it_then_blocks() {
    let repo = six();
    repo.commit(
        "README.md",
        "# Kit\n\n6 skills and 2 recipes.\n",
        "docs: readme",
    );
    repo.sh("steward init --host claude")
        .exits(0)
        .says("count: skills, from skills/**/SKILL.md");
    repo.write(
        "steward.toml",
        repo.read("steward.toml") + "\n[[count]]\nname = \"recipes\"\npaths = [\"*.txt\"]\n",
    );
    repo.commit_all("chore: adopt");
    repo.passes("origin master").lacks("drift/");
    ["skills/_deprecated/old", "skills/alpha/assets/sample"]
        .iter()
        .for_each(|folder| repo.skill(folder));
    repo.commit_all("chore: add what does not count");
    repo.passes("origin master").lacks("drift/");
    repo.run("git mv skills lib");
    repo.check("--fix")
        .exits(1)
        .says("their [[count]] in steward.toml finds none");
    assert!(repo.read("README.md").contains("6 skills"));
    repo.run("git mv lib skills");
    repo.skill("skills/eta");
    repo.commit("c.txt", "c\n", "feat: more");
    repo.blocks("origin master", "says 6 skills; there are 7")
        .says("says 2 recipes; there are 3");
    repo.write("steward.toml", "[[count]]\nname = \"skills\"\n");
    repo.check("").exits(2).says("either `paths` or `json`");
}

#[test]
fn a_fix_changes_the_digits_and_no_other_byte() {
    let repo = six();
    let text =
        |number: &str| format!("# Café\n\nÜber **{number} skills**, yes: all {number} skills.  \n");
    let latin = |number: &str| {
        (
            "latin-1",
            [
                b"# Caf\xe9\r\n\r\n\xe9t\xe9. ",
                number.as_bytes(),
                b" skills\n",
            ]
            .concat(),
        )
    };
    for ((how, wrong), (_, right)) in as_saved(&text("5"))
        .into_iter()
        .zip(as_saved(&text("6")))
        .chain([(latin("5"), latin("6"))])
    {
        repo.write("README.md", &wrong);
        repo.settle();
        repo.check("--fix").finds(&[]);
        repo.sh("steward check --all --fix --dry-run")
            .says("+++ b/README.md");
        assert_eq!(repo.run("git status --short"), "", "{how}");
        repo.check("--all --fix").finds(&[]);
        assert_eq!(
            std::fs::read(repo.path.join("README.md")).unwrap(),
            right,
            "{how}"
        );
    }
}

#[test]
fn an_index_that_promises_all_skills_must_name_each_and_no_other() {
    let repo = six();
    let table = |names: &[&str]| {
        names
            .iter()
            .fold("| Skill | Use |\n|---|---|\n".to_owned(), |rows, name| {
                rows + &format!("| `{name}` | x |\n")
            })
    };
    let list: String = NAMES
        .iter()
        .map(|name| format!("- **{name}**: x\n"))
        .collect();
    repo.write(
        "README.md",
        format!(
            "# Kit\n\n## Available skills\n\n### Early\n\n{}\n### Late\n\n{}",
            table(&NAMES[..3]),
            table(&NAMES[3..])
        ),
    );
    repo.write("docs/list.md", format!("All skills:\n\n{list}"));
    repo.write(
        "docs/some.md",
        format!(
            "## Writing skills\n\n{}\n## Skills\n\nSome favourites:\n\n{}",
            table(&NAMES[..4]),
            table(&NAMES[..5])
        ),
    );
    repo.settle();
    repo.check("--all").finds(&[]);
    repo.skill("skills/eta");
    repo.check("")
        .finds(&[
            "warning drift/index README.md:9",
            "warning drift/index docs/list.md:3",
        ])
        .says("lacks `eta`");
    repo.run("rm -r skills/eta skills/zeta");
    repo.check("")
        .finds(&[
            "warning drift/index README.md:19",
            "warning drift/index docs/list.md:8",
        ])
        .says("names `zeta`");
}

#[test]
fn a_marked_index_is_regenerated() {
    let repo = six();
    repo.write(
        "skills/eta/SKILL.md",
        rule("name: eta\ndescription: Pipes | and <tags>. More.", "Body."),
    );
    repo.write(
        "docs/index.md",
        "Before.\r\n\r\n<!-- steward:index skills -->\r\n<!-- /steward:index -->\r\nAfter.\r\n",
    );
    repo.check("")
        .finds(&["warning drift/index docs/index.md:3"]);
    repo.check("--fix").finds(&[]);
    let page = repo.read("docs/index.md");
    assert!(
        page.contains("| [eta](../skills/eta/SKILL.md) | Pipes \\| and &lt;tags>. |\r\n")
            && page.ends_with("-->\r\nAfter.\r\n"),
        "{page}"
    );
    repo.settle();
    repo.run("git rm -qr skills/eta && git commit -qm 'feat: drop eta'");
    repo.passes("origin master").says("out of date");
    repo.write(
        "docs/index.md",
        "<!-- steward:index skills skils -->\nMy own words.\n<!-- /steward:index -->\n",
    );
    repo.check("--fix").says("is of skils, which has no skills");
    assert!(repo.read("docs/index.md").contains("My own words."));
    repo.write(
        "docs/index.md",
        "<!-- steward:index skills -->\nMy own words.\n",
    );
    repo.check("--fix").says("markers cannot be read");
    assert!(repo.read("docs/index.md").contains("My own words."));
}
