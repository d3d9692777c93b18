# release.yml calls this before it makes the GitHub release. A job skips what a registry already has, so it can be run again.
name: Release publish

on:
  workflow_call:
    inputs:
      plan:
        description: The output of `dist plan`.
        required: true
        type: string

permissions: {}

defaults:
  run:
    shell: bash

env:
  VERSION: ${{ fromJson(inputs.plan).releases[0].app_version }}

jobs:
  # dist's `host-jobs` would suit this job, but dist makes the release even if one of those fails.
  installers:
    name: Make the installers verify checksums
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: artifacts-build-global
          path: target/global
      - run: python3 packaging/require_checksums.py target/global
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: artifacts-build-global
          path: target/global
          overwrite: true

  pypi:
    name: Publish to PyPI
    needs: installers
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: release
    permissions:
      contents: read
      id-token: write # For trusted publishing.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: artifacts-packages-*
          path: target/packages
          merge-multiple: true
      - run: python -m pip install --requirement packaging/requirements.txt
      # PyPI takes the same file again without complaint, so this job can be run twice.
      - run: uv publish --trusted-publishing always target/packages/*.whl

  npm:
    name: Publish to npm
    needs: installers
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: release
    permissions:
      id-token: write # For trusted publishing and provenance.
    steps:
      # Trusted publishing needs npm 11.5.1 or later, which comes with this Node.
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: artifacts-packages-*
          merge-multiple: true
      - name: Publish
        env:
          TAG: ${{ fromJson(inputs.plan).announcement_is_prerelease && 'next' || 'latest' }}
        run: |
          # The root package goes last, so that nobody can install it without its binary.
          for file in git-steward-*-"$VERSION.tgz" "git-steward-$VERSION.tgz"; do
            if [ "$(npm view "${file%-"$VERSION.tgz"}@$VERSION" version 2>/dev/null)" != "$VERSION" ]; then
              npm publish --provenance --access public --tag "$TAG" "./$file"
            fi
          done

  crate:
    name: Publish to crates.io
    needs: installers
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: release
    permissions:
      contents: read
      id-token: write # For trusted publishing.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update && rustup default stable
      # The crate is built before the token is asked for, so that no dependency's build script can read it.
      - name: Build the crate, unless it is published
        id: build
        run: |
          if ! cargo info --registry crates-io "git-steward@$VERSION"; then
            cargo package --locked
            echo "is-new=true" >>"$GITHUB_OUTPUT"
          fi
      - id: auth
        if: steps.build.outputs.is-new
        uses: rust-lang/crates-io-auth-action@c6f97d42243bad5fab37ca0427f495c86d5b1a18 # v1.0.5
      - if: steps.build.outputs.is-new
        run: cargo publish --locked --no-verify
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.auth.outputs.token }}
