# release.yml calls this. It packs each archive's binary for PyPI and npm, and tries both packages on their own system.
name: Release packages

on:
  workflow_call:
    inputs:
      plan:
        description: The output of `dist plan`.
        required: true
        type: string

permissions:
  contents: read

jobs:
  pack:
    name: pack (${{ matrix.targets[0] }})
    strategy:
      fail-fast: false
      matrix: ${{ fromJson(inputs.plan).ci.github.artifacts_matrix }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.targets[0] }}
      VERSION: ${{ fromJson(inputs.plan).releases[0].app_version }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: artifacts-build-local-${{ matrix.targets[0] }}
          path: target/distrib

      - name: Install the tools
        run: |
          rustup update stable --no-self-update && rustup default stable
          rustup target add "$TARGET"
          python -m pip install --requirement packaging/requirements.txt

      - name: Pack the binary
        run: |
          if [[ $TARGET == *windows* ]]; then
            unzip -q "target/distrib/git-steward-$TARGET.zip" -d target/archive
            binary=target/archive/steward.exe
          else
            tar -xzf "target/distrib/git-steward-$TARGET.tar.gz" -C target
            binary="target/git-steward-$TARGET/steward"
          fi
          python packaging/build_wheel.py --target "$TARGET" "$binary"
          python packaging/build_npm.py --target "$TARGET" "$binary"

      - name: Try the packages
        working-directory: target
        run: | # zizmor: ignore[adhoc-packages] These are the files that the last step made.
          test "$(uvx --no-index --find-links packages git-steward --version)" = "steward $VERSION"
          mkdir project && cd project && echo '{}' >package.json
          npm install --offline --ignore-scripts ../packages/*.tgz
          test "$(npx --no -- git-steward --version)" = "steward $VERSION"

      # Every job packs the root package, and the release can hold only one file of that name.
      - name: Drop the spare root package
        if: matrix.targets[0] != 'x86_64-unknown-linux-musl'
        run: rm "target/packages/git-steward-$VERSION.tgz"

      # dist puts each artifact whose name starts with `artifacts-` in the release.
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: artifacts-packages-${{ matrix.targets[0] }}
          path: target/packages
          if-no-files-found: error
