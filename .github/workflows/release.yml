name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: release-${{ github.ref_name }}

jobs:
  build:
    name: ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      matrix:
        # The oldest Linux images, so that the binary runs on the newer ones too.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      # Templates are built in, and must keep their line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      - name: Build and pack
        run: |
          mkdir -p "$RUNNER_TEMP/steward-bin" dist
          bash .github/action/steward.sh build
          test "$("$RUNNER_TEMP/steward-bin/steward" --version)" = "steward ${GITHUB_REF_NAME#v}"
          cp "$RUNNER_TEMP"/steward-bin/* LICENSE dist/
          steward="$RUNNER_TEMP/steward-bin/steward"
          mkdir dist/completions
          for shell in bash zsh fish powershell; do
            "$steward" generate completions "$shell" >"dist/completions/steward.$shell"
          done
          "$steward" generate man dist/man
          "$steward" generate schema >dist/steward.schema.json
          asset=$(bash .github/action/steward.sh asset)
          (cd dist && tar -czf "../$asset" -- *)
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: ${{ matrix.runner }}
          path: steward-*.tar.gz

  publish:
    name: publish
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # For the release.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with:
          merge-multiple: true
      - name: Publish with checksums
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          { sha256sum steward-*.tar.gz && echo "$(bash .github/action/steward.sh digest)  source"; } >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." steward-*.tar.gz SHA256SUMS
