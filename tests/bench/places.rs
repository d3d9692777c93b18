//! Twelve ways for a push to carry a token, and which scanners see each.

use anyhow::{Result, ensure};

use crate::lab::{GITLEAKS, KINGFISHER, Lab, heading, row};
use crate::tokens;

/// Each script hides `$T`. Whatever it leaves in the working tree is committed.
const PLACES: [(&str, &str); 12] = [
    (
        "Added, then removed",
        "echo $T > a; git add a; git commit -qm add; git rm -q a",
    ),
    (
        "A merge's own change",
        "git checkout -qb x; echo x > x; git add x; git commit -qm x; git checkout -q main; git merge -q --no-ff --no-commit x; echo $T > a",
    ),
    ("Commit message", "git commit -q --allow-empty -m $T"),
    ("Tag message", "echo $T > .git/tag-message"),
    ("UTF-16", "echo $T | iconv -t UTF-16 > a.txt"),
    (
        "Marked `-diff`",
        "echo '*.cfg -diff' > .gitattributes; echo $T > a.cfg",
    ),
    (
        "Base64, in a Kubernetes Secret",
        "printf 'apiVersion: v1\\nkind: Secret\\ndata:\\n  token: %s\\n' $(printf $T | base64) > a.yaml",
    ),
    (
        "Base64, under a neutral name",
        "echo \"blob = $(printf $T | base64)\" > a.txt",
    ),
    (
        "Notebook output",
        "printf '{\"cells\": [{\"outputs\": [{\"text\": [\"%s\\\\n\"]}]}]}' $T > a.ipynb",
    ),
    (
        "A 5 MB line",
        "{ yes 'a=1; ' | head -n 1000000 | tr -d '\\n'; echo \"'$T'\"; } > a.js",
    ),
    (
        "`package-lock.json`",
        "echo \"{\\\"note\\\": \\\"$T\\\"}\" > package-lock.json",
    ),
    ("SVG", "echo \"<svg><!-- $T --></svg>\" > a.svg"),
];

/// Whether each scanner fails on `script`'s history.
fn verdicts(
    lab: &Lab,
    scanners: &[(&str, String)],
    script: &str,
    value: &str,
) -> Result<Vec<bool>> {
    let folder = lab.folder()?;
    let tag = "git tag -a v1 -m \"$(cat .git/tag-message 2>/dev/null || echo release)\"";
    lab.sh(&folder, &format!("T={value}; git init -q; git commit -q --allow-empty -m base; git branch base; {script}; git add -A; git commit -q --allow-empty -m last; {tag}"))?;
    scanners
        .iter()
        .map(|(_, line)| Ok(lab.measure(&folder, line)?.code != Some(0)))
        .collect()
}

pub fn table(lab: &Lab) -> Result<()> {
    let all = [
        (
            "steward",
            "steward check base..v1 --only secrets".to_owned(),
        ),
        ("gitleaks", format!("{GITLEAKS} --log-opts=base..v1")),
        (
            "kingfisher",
            format!("{KINGFISHER} --since-commit base --branch main"),
        ),
    ];
    let scanners: Vec<_> = all
        .into_iter()
        .filter(|(program, _)| lab.has(program))
        .collect();
    let columns: Vec<_> = ["The token is in"]
        .into_iter()
        .chain(scanners.iter().map(|(name, _)| *name))
        .collect();
    heading(
        "Hiding places; each has a clean twin that every scanner must pass",
        &columns,
    );
    for (place, script) in PLACES {
        ensure!(
            !verdicts(lab, &scanners, script, "x")?.contains(&true),
            "a scanner failed on the clean twin of: {place}"
        );
        let caught = verdicts(lab, &scanners, script, &tokens::github())?;
        row([place]
            .into_iter()
            .chain(
                caught
                    .into_iter()
                    .map(|is_caught| if is_caught { "caught" } else { "missed" }),
            )
            .map(str::to_owned));
    }
    Ok(())
}
