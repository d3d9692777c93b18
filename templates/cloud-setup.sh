#!/bin/sh
# Sets steward up on a cloud agent's machine. Run it in the clone, after the project's own packages are installed.
#
# If the project does not depend on steward, name what pip should install: a wheel's path or address,
# or a requirement with an exact version.
set -eu

if [ $# -gt 0 ]; then
  # With --target, pip needs no virtual environment and leaves the system's Python alone.
  python3 -m pip install --quiet --upgrade --no-deps --only-binary :all: --target "$HOME/.steward" "$1"
  steward=$HOME/.steward/bin/steward
else
  for steward in node_modules/.bin/steward .venv/bin/steward venv/bin/steward steward; do
    if [ -f "$steward" ]; then break; fi
  done
fi

if ! command -v "$steward" >/dev/null; then
  echo "steward was not found; install the project's packages first, or name a wheel: sh $0 WHEEL" >&2
  exit 2
fi

# This records the binary in the clone, so the agent's shell needs no change to its PATH.
"$steward" install

# A gate that does not fire fails the set-up, and not the agent's first push.
"$steward" doctor
