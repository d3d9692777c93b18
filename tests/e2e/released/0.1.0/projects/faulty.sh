# A published shop, and unpushed commits on dev that have a fault of nearly every kind.
. "$RELEASE/projects/start.sh"

skill() { put "$1/SKILL.md" "---\nname: $2\ndescription: $3\n---\n$4"; }

cat >> steward.toml <<'END'

[commit]
formats = ["conventional"]
forbid-trailers = ["Co-Authored-By"]
max-subject = 50

[[build]]
name = "tests"
run = "echo one test failed; exit 1"

[files]
max-size = "20 KB"

[rules]
max-lines = 5

[forest]
topology = ["src", "docs", "skills", "commands", "agents", "scripts"]

[[forest.health]]
name = "database"
run = "echo up"

[[secrets.pattern]]
kind = "shop-token"
regex = 'shop_([0-9a-z]{32})'
END
put README.md '# Shop\n\nThis repository has 3 skills.\n\nRead `docs/setup.md` first.\n\n<!-- steward:index skills -->\n<!-- /steward:index -->'
put docs/setup.md '# Setup'
put docs/prices.md '# Prices'
put src/main.py 'import ledger\nimport feed\nimport tax'
put src/cli.py 'import ledger\nimport tax'
put src/ledger.py 'rows = 1'
put src/feed.py 'items = 1'
put src/tax.py 'rate = 1'
skill skills/deploy deploy 'Use when asked to "ship it".' 'Deploy.'
skill skills/refund refund 'Refunds an order.' 'Refund.'
skill skills/restock restock 'Restocks a shelf.' 'Restock.'
put skills/legacy/SKILL.md '---\nname: legacy\ndescription: The old way.\ndeprecated: true\nreplaced_by: deploy\n---\nOld.'
put agents/helper.md '---\nname: helper\ndescription: Helps.\n---\nHelp.'
put commands/tidy.md '---\ndescription: Tidies.\n---\nTidy.'
put .claude-plugin/plugin.json '{"name": "shop"}'
put .claude/rules/ledger.md '---\npaths: ["src/ledger.py"]\nsteward:\n  forbid:\n    - pattern: "float"\n      message: Count in cents.\n  changes-with: ["docs/prices.md"]\n---\nCount in cents.'
put .claude/rules/tone.md 'Be brief.'
commit 'feat: open the shop'
git push -q origin dev dev:master

# secrets
put src/keys.cfg "shop_$(made_up shop 32)"
put src/mail.cfg "api_key = \"$(made_up generic 40)\""
put src/database.cfg "postgres://shop:$(made_up url 20)@db.shop-internal.net/shop"
put src/cloud.cfg "dop_v1_$(made_up cloud 32)$(made_up more 32)"
put src/signing.p12 'sealed'

# files
put .env 'MODE=local'
put src/merged.txt '<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs'
seq 6000 > src/large.txt

# debug
put src/app.js 'console.log(1);\ndebugger;'
put src/app.test.js 'it.only("sums", () => {});'
put src/lib.rs 'fn main() { dbg!(1); }'

# rules
put src/ledger.py 'rows = float(1)'
put .claude/rules/invalid.md '---\nglobs: ["src/**"]\n---\nHas the key of another host.'
put .claude/rules/unmatched.md '---\npaths: ["gone/**"]\n---\nMatches nothing.'
put CLAUDE.md "$(seq 9)"

# skills and drift
skill skills/release release 'Use when told to "ship it".' 'See [legacy](../legacy/SKILL.md).'
put skills/broken/SKILL.md '---\nname: broken\n---\nHas no description.'
put agents/second.md '---\nname: helper\ndescription: Helps too.\n---\nHelp more.'

# links; the same dead link on two pages is one grouped finding
git rm -q docs/setup.md
put docs/one.md '[Guide](guide.md)\n\n[Returns](returns.md)'
put docs/two.md '[Guide](guide.md)'
put .claude/settings.json '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "bash $CLAUDE_PROJECT_DIR/scripts/gone.sh"}]}]}}'

# deadwood, grove and undergrowth
put src/main.py 'import ledger\nimport tax'
git rm -q src/tax.py
put src/main.py.orig 'import ledger'
put stray/notes.py 'notes = 1'
numbered tick 20 > src/clock.py
numbered tick 18 > src/timer.py
{ numbered row 14; numbered order 14; } > src/orders.py
{ numbered row 14; numbered refund 14; } > src/refunds.py
put src/latest_price.py 'price = 1'
put src/latestPricesV2.js 'let price;'

# commit
commit 'Did many things'
put src/cli.py 'import ledger\nimport tax\nverbose = 1'
commit 'feat: a subject that runs on for longer than the policy allows'
commit "$(printf 'feat: pair up\n\nCo-Authored-By: Pat <pat@example.invalid>')"
commit 'fixup! feat: pair up'
