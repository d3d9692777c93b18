//! These tests take each way of recognising a credential through the binary.
//!
//! The unit tests in `src/secrets` cover every pattern, and what only looks like one.

use crate::support::Repo;
use crate::support::tokens::{self, jwt, make, pem};

#[test]
fn a_certain_secret_is_an_error_and_a_doubtful_one_is_a_warning() {
    let repo = Repo::empty();
    let assignment = || make("api_key = '{an:32}'");
    repo.write("token.txt", tokens::github());
    repo.write("bad-checksum.txt", make("ghp_{an:36}"));
    repo.write("key.txt", pem("PRIVATE KEY", "\n"));
    repo.write("jwt.txt", jwt(r#"{"sub":"7","exp":9999999999}"#));
    repo.write("url.txt", make("postgres://app:a7{an:22}@db.shop.io/shop"));
    repo.write("assigned.txt", assignment());
    repo.write(".mcp.json", assignment());

    repo.write("placeholder.txt", tokens::placeholder("ghp_{an:36}"));
    repo.write("public-key.txt", pem("PUBLIC KEY", "\n"));

    repo.check("--only secrets").exits(1).finds(&[
        "error secrets/github token.txt:1",
        "warning secrets/github bad-checksum.txt:1",
        "error secrets/private-key key.txt:1",
        "error secrets/jwt jwt.txt:1",
        "error secrets/connection-url url.txt:1",
        "warning secrets/generic assigned.txt:1",
        "error secrets/generic .mcp.json:1",
    ]);
}

#[test]
fn a_key_store_is_recognised_by_its_name() {
    let repo = Repo::empty();
    for name in [
        "release.jks",
        "Client.P12",
        "debug.keystore",
        "truststore.jks",
    ] {
        repo.write(name, tokens::bytes(500));
    }
    repo.write("pointer.pfx", "version 1\n");

    repo.check("").finds(&[
        "error secrets/key-store release.jks:1",
        "error secrets/key-store Client.P12:1",
    ]);
}

#[test]
fn a_repository_can_add_a_pattern() {
    let repo = Repo::with(
        r"
        [commit]

        [[secrets.pattern]]
        kind = 'shop'
        regex = 'shop_([0-9a-z]{12})'
        entropy = 2.0
        path-regex = '\.cfg$'
        ",
    );
    let value = make("{lower:12}");
    let token = format!("shop_{value}");

    repo.write("elsewhere.txt", &token);
    repo.commit("a.cfg", "shop_aaaaaaaaaaaa", "feat: a");
    repo.passes("");

    repo.commit("a.cfg", &token, &format!("Adds {token}"));
    repo.blocks("", "error secrets/shop a.cfg:1")
        .says("commit/format")
        .lacks(&value);

    repo.sh("steward explain secrets/shop").exits(0);
}
