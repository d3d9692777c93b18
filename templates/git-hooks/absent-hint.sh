  echo "steward: nothing was checked, as steward is not on PATH; to switch that on here, install it and run: steward install" >&2
