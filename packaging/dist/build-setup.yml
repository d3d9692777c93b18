# dist puts these steps in the release workflow, before it builds each archive.
- name: Check the address and the tag
  shell: bash
  run: |
    if ! grep -Fqx "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" Cargo.toml; then
      echo "::error::Set package.repository in Cargo.toml to $GITHUB_SERVER_URL/$GITHUB_REPOSITORY, and tag again."
      exit 1
    fi
    if [[ $GITHUB_REF_NAME != v[0-9]* ]]; then
      echo "::error::The action and cargo-binstall look for a tag of the form vVERSION. Tag again with that name."
      exit 1
    fi

- name: Install Rust
  shell: bash
  run: rustup update stable --no-self-update && rustup default stable

- name: Write the completions and the man pages
  shell: bash
  run: |
    cargo build --locked
    mkdir -p target/extras/completions
    for shell in bash zsh fish powershell; do
      target/debug/steward generate completions "$shell" >"target/extras/completions/steward.$shell"
    done
    target/debug/steward generate man target/extras/man
