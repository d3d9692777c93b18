# This file is shared, so the binary is the one that `steward install` recorded here, or the one on PATH.
steward_bin=$(cat "$(git rev-parse --git-common-dir)/steward/binary" 2>/dev/null || command -v steward) || steward_bin=
