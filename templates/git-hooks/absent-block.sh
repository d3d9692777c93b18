  echo "steward: this repository requires steward, which is not on PATH; install it and run: steward install" >&2; exit 2
