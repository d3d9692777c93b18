if [ -n "$steward_bin" ] && { [ -x "$steward_bin" ] || steward_bin=$(command -v steward); }; then
  "$steward_bin" hook post-commit || :
fi
