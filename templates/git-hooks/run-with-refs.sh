  # Git lists the refs once, and the rest of this hook needs them too.
  steward_refs=$(cat)
  "$steward_bin" hook pre-push "$@" <<STEWARD_REFS || exit
$steward_refs
STEWARD_REFS
  if [ -z "$steward_refs" ]; then exec </dev/null; else exec <<STEWARD_REFS
$steward_refs
STEWARD_REFS
  fi
