# This file is shared, so the binary's path comes from the clone in which `steward install` ran.
steward_bin=$(cat "$(git rev-parse --git-common-dir)/steward/binary" 2>/dev/null) || steward_bin=
