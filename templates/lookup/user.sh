# Sets $steward for an entry that also runs in strangers' clones, and so runs nothing that a clone can
# bring: to the binary that `steward install` recorded in this clone, the clone's spare copy, or else the
# name that PATH resolves.
#
# An entry holds these lines joined by semicolons, so each line is a whole statement.

# With no separators, a path needs no quotes.
IFS=
# The agent may have gone into another repository, and Copilot starts a plugin's entries in the plugin's folder.
cd ${CLAUDE_PROJECT_DIR:-.}
git=.git
# A clone can hold a folder that looks like a bare repository, with a record of its own.
[ -O .git/steward ] || git=$(git -c safe.bareRepository=explicit rev-parse --git-common-dir)
read -r steward <$git/steward/binary
for steward in "$steward" $git/steward/bin/steward steward; do [ -x "$steward" ] && break; done
