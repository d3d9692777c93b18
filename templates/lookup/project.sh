# Sets $steward for a project's entry: to the binary that `steward install` recorded in this clone, or
# else to the project's own copy, or else to the name that PATH resolves.
#
# An entry holds these lines joined by semicolons, so each line is a whole statement.

# Zsh would give up at a pattern that matches nothing.
[ "$ZSH_NAME" ] && emulate sh
# With no separators, a path needs no quotes.
IFS=
git=.git
# At the top of a clone, no process has to start.
[ -O .git/steward ] || git=$(git rev-parse --git-common-dir)
read -r steward <$git/steward/binary
# The `..` leads to where the package really is, since pnpm links it from elsewhere.
[ -x "$steward" ] || for steward in $git/../node_modules/git-steward/../git-steward-*/bin/steward $git/../.venv/*/steward $git/../venv/*/steward steward; do command -v $steward && break; done
