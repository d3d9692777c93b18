name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - run: bash .ci/run
      - name: Check this repository with steward
        run: cargo run -- check --all && cargo run -- check --history

  other-git:
    name: test (${{ matrix.name }} git)
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: oldest, package: git=2.38 }
          - { name: newest, package: git }
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - name: Put that git first on PATH, without the programs that it depends on
        env:
          PACKAGE: ${{ matrix.package }}
        run: |
          "$CONDA/bin/conda" create --quiet --yes --prefix "$RUNNER_TEMP/git" \
            --override-channels --channel conda-forge "$PACKAGE"
          mkdir "$RUNNER_TEMP/bin"
          ln -s "$RUNNER_TEMP/git/bin/git" "$RUNNER_TEMP/bin/git"
          echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - name: Confirm that it is in use
        run: git --version && test "$(command -v git)" = "$RUNNER_TEMP/bin/git"
      - run: bash .ci/run

  other-system:
    name: test (${{ matrix.runner }})
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-latest, macos-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - name: Install the tools that steward is tested beside
        run: |
          xargs -n 1 pipx install <tests/tools/pypi.txt
          xargs npm install --global --ignore-scripts <tests/tools/npm.txt
      - run: cargo test --locked --no-fail-fast
      - name: Run the tests that need those tools
        if: ${{ !cancelled() }}
        # Only .ci/run builds the packages and installs wget, and Windows has no zsh.
        run: |
          skipped=(--skip packaging:: --skip in_a_container)
          if [ "$RUNNER_OS" = Windows ]; then skipped+=(--skip in_zsh); fi
          cargo test --locked --test e2e -- --ignored "${skipped[@]}"
      - name: Lint the code that only this system compiles
        if: ${{ !cancelled() }}
        run: cargo clippy --locked --all-targets -- -D warnings
