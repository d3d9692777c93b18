//! This module puts the built npm packages in a registry on loopback.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha512};

use super::user::{VERSION, packages};
use crate::support::{Repo, quoted, serve_folder, tokens};

/// Starts a registry in the sandbox of `repo`, and returns its URL.
pub fn start(repo: &Repo) -> String {
    let registry = repo.at("registry");
    fs::create_dir(&registry.path).unwrap();
    let url = serve_folder(&registry.path);

    let tarball_of = |name: &str| packages().join(format!("{name}-{VERSION}.tgz"));
    let root = publish(&registry, &url, &tarball_of("git-steward"));

    for name in root["optionalDependencies"].as_object().unwrap().keys() {
        if tarball_of(name).exists() {
            publish(&registry, &url, &tarball_of(name));
            continue;
        }

        // Yarn looks up every platform's package. None of these can be downloaded.
        let words: Vec<&str> = name.split('-').collect();
        let manifest = json!({
            "name": name,
            "version": VERSION,
            "os": [words[2]],
            "cpu": [words[3]],
            "dist": { "tarball": format!("{url}/{name}.tgz") },
        });
        list(&registry, &manifest);
    }
    url
}

/// Adds the package in `tarball`, and returns its manifest.
fn publish(registry: &Repo, url: &str, tarball: &Path) -> Value {
    let text = registry.run(&format!(
        "tar -xzOf {} package/package.json",
        quoted(tarball)
    ));
    let mut manifest: Value = serde_json::from_str(&text).unwrap();

    let file = format!("{}.tgz", manifest["name"].as_str().unwrap());
    let content = fs::read(tarball).unwrap();
    registry.write(&file, &content);

    manifest["dist"] = json!({
        "tarball": format!("{url}/{file}"),
        "integrity": format!("sha512-{}", tokens::base64(Sha512::digest(&content))),
    });
    list(registry, &manifest);
    manifest
}

/// Writes the page that lists a package's versions.
fn list(registry: &Repo, manifest: &Value) {
    let name = manifest["name"].as_str().unwrap();
    let page = json!({
        "name": name,
        "dist-tags": { "latest": VERSION },
        "versions": { VERSION: manifest },
        // Some managers refuse a version that is only hours old.
        "time": { VERSION: "2020-01-01T00:00:00.000Z" },
    });
    registry.write(name, page.to_string());
}
