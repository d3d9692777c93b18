//! Every kind of credential, and what only looks like one.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::support::tokens::{self, base64, jwt, make, pem};
use crate::support::{Repo, project_file};

#[derive(Deserialize)]
struct Library {
    pattern: Vec<Pattern>,
}

#[derive(Deserialize)]
struct Pattern {
    kind: String,
    recipes: Vec<String>,
    #[serde(default, rename = "look-alikes")]
    look_alikes: Vec<String>,
    #[serde(flatten)]
    rest: BTreeMap<String, IgnoredAny>,
}

fn patterns() -> Vec<Pattern> {
    toml_edit::de::from_str::<Library>(&project_file("rules/secrets.toml"))
        .unwrap()
        .pattern
}

/// Puts each text in a file of its own, and compares what is found there with `SEVERITY KIND`, or with nothing.
#[track_caller]
fn expect(name: &str, cases: &[(String, &str)]) {
    let repo = Repo::empty();
    for (index, (text, _)) in cases.iter().enumerate() {
        repo.write(&format!("{index}/{name}"), format!("{text}\n"));
    }
    let mut found = vec![Vec::new(); cases.len()];
    for finding in repo.check("--only secrets").findings() {
        let field = |key: &str| finding[key].as_str().unwrap();
        let index: usize = field("path").split('/').next().unwrap().parse().unwrap();
        found[index].push(format!(
            "{} {}",
            field("severity"),
            &field("code")["secrets/".len()..]
        ));
    }
    let is_right = |expected: &str, found: &[String]| match expected {
        "" => found.is_empty(),
        "no error" => found.iter().all(|found| !found.starts_with("error")),
        _ => {
            found.last().is_some_and(|last| last == expected)
                && found
                    .iter()
                    .all(|found| found.starts_with("error") || found == expected)
        }
    };
    let wrong = cases
        .iter()
        .zip(&found)
        .filter(|((_, expected), found)| !is_right(expected, found));
    let wrong: Vec<_> = wrong
        .map(|((text, expected), found)| {
            format!("{text}\n  expected `{expected}`, found {found:?}")
        })
        .collect();
    assert!(wrong.is_empty(), "in {name}:\n{}", wrong.join("\n"));
}

fn all(texts: impl IntoIterator<Item = String>, expected: &str) -> Vec<(String, &str)> {
    texts.into_iter().map(|text| (text, expected)).collect()
}

#[test]
fn every_pattern_has_a_recipe_and_only_known_keys() {
    let known = [
        "name",
        "anchors",
        "lead",
        "body",
        "context",
        "beside",
        "checksum",
        "public-near",
        "public-in",
        "harmless-after",
        "harmless-near",
    ];
    for pattern in patterns() {
        assert!(
            !pattern.recipes.is_empty(),
            "{} has no recipe",
            pattern.kind
        );
        assert!(
            pattern.rest.contains_key("name") && pattern.rest.contains_key("body"),
            "{}",
            pattern.kind
        );
        assert!(
            pattern.rest.keys().all(|key| known.contains(&key.as_str())),
            "{} has an unknown key",
            pattern.kind
        );
    }
}

#[test]
fn every_recipe_blocks_wherever_it_stands() {
    let settings = [
        "@",
        "Use @ for this example.",
        "NEXT_PUBLIC_KEY=\"@\"",
        "{\"log\": \"line\\n@\\n\"}",
        "`@`, or so",
    ];
    let expected: Vec<_> = patterns()
        .into_iter()
        .map(|pattern| (format!("error {}", pattern.kind), pattern.recipes))
        .collect();
    let recipes = expected.iter().flat_map(|(expected, recipes)| {
        recipes
            .iter()
            .map(move |recipe| (recipe, expected.as_str()))
    });
    let cases: Vec<_> = recipes
        .flat_map(|(recipe, expected)| {
            settings.map(|setting| (setting.replace('@', &make(recipe)), expected))
        })
        .collect();
    expect("notes.md", &cases);
}

#[test]
fn no_placeholder_or_look_alike_of_a_pattern_blocks() {
    let patterns = patterns();
    let placeholders = patterns
        .iter()
        .flat_map(|pattern| &pattern.recipes)
        .map(|recipe| tokens::placeholder(recipe));
    let look_alikes = patterns
        .iter()
        .flat_map(|pattern| &pattern.look_alikes)
        .map(|recipe| make(recipe));
    expect(
        ".env.example",
        &[all(placeholders, ""), all(look_alikes, "no error")].concat(),
    );
}

#[test]
fn a_plain_shape_needs_its_vendor_and_a_credential_to_be_spoken_of() {
    let cases = [
        (
            "aws configure set aws_secret_access_key {b64:40}",
            "error aws-secret",
        ),
        ("My AWS secret access key is {b64:40}", "error aws-secret"),
        ("AWS_SECRET_ACCESS_KEY:-{b64:40}", "error aws-secret"),
        ("cohere.Client('{an:40}')", "error cohere"),
        ("The Mistral key is {an:32}.", "error mistral"),
        ("Cohere keys were fixed in {hex:40}", ""),
        ("Mistral request {an:32} failed", ""),
        ("The key is {an:32}", ""),
    ];
    expect(
        "notes.md",
        &cases.map(|(recipe, expected)| (make(recipe), expected)),
    );
}

#[test]
fn a_failed_checksum_or_a_browser_key_warns() {
    expect(
        "app.js",
        &[
            (make("ghp_{an:36}"), "warning github"),
            (make("npm_{an:36}"), "warning npm"),
        ],
    );
    expect(
        "google-services.json",
        &[(
            make("\"current_key\": \"AIza{url:35}\""),
            "warning google-api",
        )],
    );
}

#[test]
fn private_keys_need_a_body() {
    let labels = [
        "PRIVATE KEY",
        "RSA PRIVATE KEY",
        "EC PRIVATE KEY",
        "DSA PRIVATE KEY",
        "OPENSSH PRIVATE KEY",
        "ENCRYPTED PRIVATE KEY",
        "PGP PRIVATE KEY BLOCK",
    ];
    let breaks = [
        "\r\n",
        "\\n",
        "\\\\n",
        "\n    ",
        " ",
        "",
        "\\n\" +\n  \"",
        "\\n\",\n    \"",
        "\n# ",
        "\" >> key.pem\necho \"",
        "\napp-1 | ",
    ];
    let rsa = pem(labels[1], "\n");
    let others = [
        rsa.replacen(
            "-\n",
            "-\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0123\n\n",
            1,
        ),
        format!("client-key-data: {}", base64(&rsa)),
        format!(
            "Private-Lines: 1\n{}\nPrivate-MAC: 00",
            base64(tokens::bytes(36))
        ),
        format!(
            "{{\"d\": \"{}\", \"kty\": \"EC\", \"x\": \"{}\"}}",
            make("{url:43}"),
            make("{url:43}")
        ),
    ];
    let keys = labels
        .map(|label| pem(label, "\n"))
        .into_iter()
        .chain(breaks.map(|newline| pem(labels[0], newline)))
        .chain(others);
    let (opening, closing) = (rsa.lines().next().unwrap(), rsa.lines().last().unwrap());
    let harmless = [
        format!(
            "if key.starts_with(\"{opening}\") {{ return parse_the_key_from_its_textual_form_and_check_it(key) }}"
        ),
        format!("{opening}\n...\n{closing}"),
        format!("{opening}\n{}...\n{closing}", make("{b64:70}")),
        format!("{opening}\n{}\n{closing}", "X".repeat(128)),
        format!(
            "{opening}\nPaste the whole of your private key here, with every one of its lines, and then save the file\n{closing}"
        ),
        pem("PUBLIC KEY", "\n"),
        pem("CERTIFICATE", "\n"),
        format!("{{\"kty\": \"EC\", \"x\": \"{}\"}}", make("{url:43}")),
        make("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{b64:43} me@host"),
    ];
    expect(
        "key.txt",
        &[all(keys, "error private-key"), all(harmless, "")].concat(),
    );
}

#[test]
fn a_key_store_is_known_by_its_name() {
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
fn a_jwt_is_judged_by_its_claims() {
    let cases = [
        (
            r#"{"iss":"supabase","role":"service_role","exp":9999999999}"#,
            "error supabase",
        ),
        (r#"{"sub":"7","exp":9999999999}"#, "error jwt"),
        (r#"{"sub":"7","iat":1700000000}"#, "error jwt"),
        (r#"{"sub":"7","exp":1000000000}"#, "warning jwt"),
        (r#"{"iss":"supabase","role":"anon","exp":9999999999}"#, ""),
        (r#"{"iss":"supabase-demo","role":"service_role"}"#, ""),
        (r#"{"sub":"1234567890","iat":1516239022}"#, ""),
    ];
    for name in ["app.js", ".env.example"] {
        expect(
            name,
            &cases.map(|(claims, expected)| (format!("API_KEY={}", jwt(claims)), expected)),
        );
    }
}

#[test]
fn a_connection_string_needs_a_real_host_and_password() {
    let real = [
        "postgres://app:@P@db.shop.io:5432/shop",
        "postgresql+asyncpg://app:@P@db.shop.io/shop",
        "mongodb+srv://app:@P@cluster.shop.io",
        "rediss://:@P@cache.shop.io",
        "amqps://app:@P@10.1.2.3",
        "https://deploy:@P@git.shop.io/shop.git",
        "https://@P@git.shop.io/shop.git",
        "jdbc:mysql://db.shop.io/shop?user=app&password=@P&ssl=true",
        "Server=tcp:db.shop.io,1433;User Id=app;Password=@P;",
    ];
    let harmless = [
        "postgres://app:@P@localhost/shop",
        "postgres://app:@P@127.0.0.1/shop",
        "postgres://app:@P@db:5432/shop",
        "postgres://app:@P@host.docker.internal/shop",
        "postgres://app:@P@db.example.com/shop",
        "Server=localhost;Password=@P;",
        "postgres://shop:shop@db.shop.io",
        "postgres://app:password@db.shop.io",
        "postgres://app:secret123@db.shop.io",
        "postgres://app:${DB_PASSWORD}@db.shop.io",
        "postgres://app:$PASS@db.shop.io",
        "postgres://app:<password>@db.shop.io",
        "postgres://app:[YOUR-PASSWORD]@db.shop.io",
        "postgres://app:%s@db.shop.io",
        "https://registry.shop.io:8443/@scope/name",
    ];
    expect(
        "README.md",
        &[
            ("https://user:he%2F%2Fo@index.shop.io".into(), ""),
            (
                make("mysql://app:winter{dig:4}@db.shop.io"),
                "warning connection-url",
            ),
        ],
    );
    let fill = |url: &str| url.replace("@P", &make("a7{an:22}"));
    for name in ["app.py", ".env.example"] {
        expect(
            name,
            &[
                all(real.map(fill), "error connection-url"),
                all(harmless.map(fill), ""),
            ]
            .concat(),
        );
    }
}

#[test]
fn a_value_with_no_prefix_warns_and_blocks_in_a_file_of_credentials() {
    let assigned = [
        "api_key = \"{an:32}\"",
        "\"accessToken\": \"{url:43}\",",
        "SESSION_SECRET={hex:64}",
        "client-secret: {b64:43}=",
        "const TOKEN: &str = \"{hex:40}\";",
        "token: str = '{an:24}'",
        "headers['X-API-Key'] = '{an:32}'",
        "'password' => '{an:10}!7{an:10}',",
        "curl -H \"Authorization: Bearer {an:40}\"",
        "\"args\": [\"--api-key\", \"{uuid}\"]",
        "tool --token {an:32}",
        "ENV API_TOKEN {an:32}",
        "const apiKey =\n  '{an:32}';",
        "key = process.env.API_KEY || '{an:32}'",
        "https://shop.io/feed?api_key={an:32}&page=2",
        "<password>{an:24}</password>",
        "- name: API_TOKEN\n  value: {an:32}",
        "**API key**: `{an:32}`",
        "\\\"token\\\": \\\"{an:32}\\\"",
    ];
    expect("notes.txt", &all(assigned.map(make), "warning generic"));
    for name in [
        ".env.local",
        ".mcp.json",
        ".npmrc",
        ".claude/settings.local.json",
        "prod.tfstate",
    ] {
        expect(name, &all(assigned.map(make), "error generic"));
    }
    expect(
        ".netrc",
        &[(
            make("machine shop.io login app password x7Q{an:13}"),
            "error generic",
        )],
    );
    let docker = |password: &str| {
        format!(
            "{{\"auths\": {{\"shop.io\": {{\"auth\": \"{}\"}}}}}}",
            base64(format!("app:{password}"))
        )
    };
    expect(
        "config.json",
        &[
            (docker(&make("{an:24}")), "error generic"),
            (docker("password"), ""),
        ],
    );
    let manifest = |kind: &str, password: &str| {
        format!("kind: {kind}\ndata:\n  password: {}", base64(password))
    };
    let opaque = make("{an:24}");
    expect(
        "db.yaml",
        &[
            (manifest("Secret", &opaque), "error generic"),
            (manifest("Secret", "change-this-value"), ""),
            (manifest("SealedSecret", &opaque), ""),
        ],
    );
}

#[test]
fn look_alikes_raise_nothing_even_in_a_file_of_credentials() {
    let generated = [
        "STRIPE_KEY=pk_live_{an:24}",
        "MAPBOX_TOKEN=pk.eyJ{url:60}.{url:22}",
        "GOOGLE_CLIENT_ID={dig:12}-{lower:32}.apps.googleusercontent.com",
        "api_rev = \"{hex:40}\"",
        "\"integrity\": \"sha512-{b64:86}==\"",
        "image: shop@sha256:{hex:64}",
        "id: {uuid}",
        "cache_key = \"{hex:32}\"",
        "nextPageToken: {an:32}",
        "PUBLIC_KEY={b64:43}=",
        "password: ENC[AES256_GCM,data:{b64:32},iv:{b64:43}=,tag:{b64:22}==,type:str]",
        "API_KEY=\"encrypted:{b64:120}\"",
        "password: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  {dig:80}",
        "password: $2b$12${an:53}",
        "password: pbkdf2_sha256$600000${an:22}${an:43}",
        "\0_ZN2v88internal14CallSiteInfo_tE{dig:2}IsAsmJsWasmENS0_6HandleIS1_EEPNS0_7IsolateE\0",
        "task-{an:20}T3BlbkFJ{an:20}",
    ];
    let typed = [
        "\"key\": \"alt+shift+f12\"",
        "API_KEY=your-api-key-goes-here-123",
        "API_KEY=<paste 32 characters>",
        "API_KEY=sk-ant-api03-...",
        "API_KEY=abc123def456ghi789",
        "API_KEY=123e4567-e89b-12d3-a456-426614174000",
        "APPLE_PRIVATE_KEY=AuthKey_7X9K2LM4QP.p8",
        "Authorization: Bearer eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...",
        "API_KEY=abcdefghijklmnop1234567890",
        "API_KEY=a1b2c3d4e5f6g7h8i9j0",
        "API_KEY=0123456789abcdef0123456789abcdef",
        "TOKEN=ghp_REDACTEDREDACTEDREDACTEDREDACTED1234",
        "TOKEN=${GITHUB_TOKEN_FOR_CI2}",
        "TOKEN=$DEPLOY_TOKEN_V2_PROD",
        "token: ${{ secrets.NPM_TOKEN_2024_Q3 }}",
        "token = process.env.OAUTH2_TOKEN_V2",
        "token = os.environ[\"OAUTH2_TOKEN_V2\"]",
        "API_KEY=op://vault2/item3/credential",
        "PRIVATE_KEY=/etc/ssl/x509/k8s-v2.key",
        "token = self.oauth2_provider.refresh_token_v2",
        "secret = base64EncodedSha256Digest",
        "password: dev-only-not-for-production-2024",
    ];
    expect(
        ".env.example",
        &[
            all(generated.map(make), ""),
            all(typed.map(str::to_owned), ""),
        ]
        .concat(),
    );
}

#[test]
fn encoded_noise_raises_nothing() {
    let repo = Repo::empty();
    repo.write(
        "image.svg",
        format!(
            "<image href=\"data:image/png;base64,{}\"/>",
            base64(tokens::bytes(1_500_000))
        ),
    );
    repo.write("photo.bin", tokens::bytes(1_500_000));
    repo.check("").exits(0).finds(&[]);
}

#[test]
fn a_repository_can_add_a_pattern() {
    let pattern = "[[secrets.pattern]]\nkind = \"shop\"\nregex = 'shop_([0-9a-z]{12})'\nentropy = 2.0\npath-regex = '\\.cfg$'\n";
    let repo = Repo::with(&format!("{pattern}[commit]\n"));
    let value = make("shop_{lower:12}");
    repo.write("elsewhere.txt", &value);
    repo.commit("a.cfg", "shop_aaaaaaaaaaaa", "feat: a");
    repo.passes("");
    repo.commit("a.cfg", &value, &format!("Adds {value}"));
    repo.blocks("", "error secrets/shop a.cfg:1")
        .says("commit/format")
        .lacks(&value[5..]);
    repo.sh("steward explain secrets/shop").exits(0);
}
