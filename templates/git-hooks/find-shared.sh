# This file is shared, so the binary is the one that `steward install` recorded here, the project's own, or the one on PATH.
steward_bin=$(cat "$(git rev-parse --git-common-dir)/steward/binary" 2>/dev/null) || steward_bin=
: FIND_PROJECT_COPY
[ -n "$steward_bin" ] || steward_bin=$(command -v steward) || steward_bin=
