  # Git lists the refs once, and the rest of this hook needs them too. One ref costs no `cat`.
  IFS= read -r steward_refs || :
  if IFS= read -r steward_more; then steward_refs=$(printf '%s\n' "$steward_refs" "$steward_more"; cat); fi
  "$steward_bin" hook pre-push "$@" <<STEWARD_REFS || exit
$steward_refs
STEWARD_REFS
  if [ -z "$steward_refs" ]; then exec </dev/null; else exec <<STEWARD_REFS
$steward_refs
STEWARD_REFS
  fi
