if [ -z "$steward_bin" ]; then
  : ABSENT
elif [ -x "$steward_bin" ] || steward_bin=$(command -v steward); then
  : RUN
else
  echo "steward: the steward binary is gone, so nothing was checked. Reinstall it and run: steward install" >&2
  echo "steward: to go on without it, pass --no-verify, or delete the steward block in $0" >&2
  exit 2
fi
