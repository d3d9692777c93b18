  echo "steward: this repository checks its pushes; to switch that on here, run: steward install" >&2
