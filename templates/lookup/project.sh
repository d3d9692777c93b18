# Sets $steward for a project's entry: to the binary that `steward install` recorded in this clone, the
# project's own copy, the clone's spare copy, or else the name that PATH resolves.
#
# An entry holds these lines joined by semicolons, so each line is a whole statement.

# Zsh would give up at a pattern that matches nothing.
[ "$ZSH_NAME" ] && emulate sh
# With no separators, a path needs no quotes.
IFS=
# The agent may have gone into another repository. Codex lacks this variable, and stays where it started.
cd ${CLAUDE_PROJECT_DIR:-.}
# At the top of a clone, no process has to start.
[ -e .git ] || cd ./$(git rev-parse --show-cdup)
git=.git
[ -d .git ] || git=$(git rev-parse --git-common-dir)
read -r steward <$git/steward/binary
# The `..` leads to where the package really is, since pnpm links it from elsewhere. A copy may be for another system.
[ -x "$steward" ] || for steward in node_modules/git-steward/../git-steward-*/bin/steward .venv/*/steward venv/*/steward $git/steward/bin/steward steward; do [ -f $steward ] && $steward -V && break; done
