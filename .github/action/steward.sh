#!/usr/bin/env bash
# The steps of action.yml. The release workflow uses `digest` and `asset` too.
set -euo pipefail

source_folder=$(cd "$(dirname "$0")/../.." && pwd)
folder="${RUNNER_TEMP:-}/steward-bin"
binary=steward
[ "${RUNNER_OS:-}" != Windows ] || binary=steward.exe

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c1-64
}

# Equal for two commits that build the same program, so an action that is pinned by commit finds its release.
digest() {
  cd "$source_folder"
  find Cargo.toml Cargo.lock src rules templates docs/checks -type f | LC_ALL=C sort | while IFS= read -r file; do
    # A `cat` for each of hundreds of files is slow. `read` fails at the end of a file, having read it all.
    IFS= read -r -d '' content <"$file" || true
    printf '%s\0%s' "$file" "$content"
  done | sha256
}

asset() {
  printf 'steward-%s-%s.tar.gz\n' "$RUNNER_OS" "$RUNNER_ARCH" | tr '[:upper:]' '[:lower:]'
}

fetch() {
  curl --fail --silent --location --retry 2 --max-time 120 --output "$2" "$1"
}

listed() {
  awk -v name="$1" '$2 == name { print $1 }' "$folder/SHA256SUMS"
}

# Prints whether a release of this very source is now in $folder.
download() {
  local version release
  version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$source_folder/Cargo.toml" | head -n 1)
  release="$GITHUB_SERVER_URL/${ACTION_REPOSITORY:-}/releases/download/v$version"
  if [ -z "${ACTION_REPOSITORY:-}" ] || ! fetch "$release/SHA256SUMS" "$folder/SHA256SUMS" ||
    [ "$(listed source)" != "$1" ] || [ -z "$(listed "$(asset)")" ] || ! fetch "$release/$(asset)" "$folder/archive"; then
    echo false
  elif [ "$(sha256 <"$folder/archive")" = "$(listed "$(asset)")" ]; then
    (cd "$folder" && tar -xzf archive "$binary") && echo true
  else
    echo "::error::$(asset) of v$version does not match its checksum, so it was not run. Start the job again." >&2
    return 1
  fi
}

case "${1:-}" in
digest | asset) "$1" ;;
find)
  mkdir -p "$folder"
  source_digest=$(digest)
  released=$(download "$source_digest")
  {
    echo "released=$released"
    echo "folder=$folder"
    echo "key=steward-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-any}-$source_digest"
    [ ! -e "$TARGET/.git" ] || echo "checked-out=true"
  } >>"$GITHUB_OUTPUT"
  ;;
build)
  if ! command -v cargo >/dev/null; then
    echo "::error::There is no release of this steward for this runner, and no cargo to build it. Install Rust in an earlier step." >&2
    exit 2
  fi
  # From steward's own folder, so that the checked repository's cargo settings and toolchain play no part.
  cd "$source_folder"
  cargo build --release --locked --target-dir "$RUNNER_TEMP/steward-target"
  cp "$RUNNER_TEMP/steward-target/release/$binary" "$folder/"
  ;;
run)
  read -r -d '' -a flags <<<"${ARGS:-}" || true
  exec "$folder/$binary" -C "$TARGET" ci ${flags[@]+"${flags[@]}"}
  ;;
*)
  echo "usage: steward.sh find | build | run | digest | asset" >&2
  exit 2
  ;;
esac
