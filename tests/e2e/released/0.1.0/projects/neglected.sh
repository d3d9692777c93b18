# An unpushed commit on dev that loosens the policy and leaves copies and records behind.
. "$RELEASE/projects/start.sh"

put .claude/rules/tone.md '---\npaths: ["a.txt"]\n---\nBe brief.'
steward rules sync --host cursor
steward forest prescribe 'Reword the rule' --done-when 'it reads well' --not-today a.txt
commit 'feat: set the tone'
git push -q origin dev

cat >> steward.toml <<'END'

[[build]]
name = "slow"
run = "sleep 30"
timeout = "100ms"

[[allow]]
code = "debug"
paths = ["gone/**"]
reason = "scripts print"
END
put .claude/rules/tone.md '---\npaths: ["a.txt"]\n---\nBe very brief.'
put docs/SUSPECT_ARCHIVE.md '## Archive\n\n## a.txt\n- **Revival conditions**: referenced again'
put a.txt reworded
commit 'feat: change the tone'
