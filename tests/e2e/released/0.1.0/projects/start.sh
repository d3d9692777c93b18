# The start of every project: a policy and one published commit on master and dev.
# The dates are fixed, so each commit has the same id in every run.
export GIT_AUTHOR_DATE=2026-01-01T12:00:00Z GIT_COMMITTER_DATE=2026-01-01T12:00:00Z

put() { mkdir -p "$(dirname "$1")" && printf '%b\n' "$2" > "$1"; }
commit() { git add -A && git commit -q --allow-empty -m "$1"; }
numbered() { for n in $(seq "$2"); do echo "$1_$n = load($n)"; done; }

# Made-up values, assembled here so that no file holds one.
made_up() { echo "$1" | git hash-object --stdin | cut -c "1-$2"; }

put steward.toml '[branch]\nwork = "dev"\nrelease = "master"\nreview = true'
put a.txt a
commit 'feat: start'
git switch -q -c dev
git push -q -u origin master dev
