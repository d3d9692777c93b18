//! `secrets`: credentials in any file, name or message that would be sent.

use anyhow::Result;

use super::reading::{self, File, Hit, Reader};
use super::rewrite::{self, Part};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::outcome::RawFinding;
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::config::Config;
use crate::finding::{Code, codes};
use crate::finding::{Finding, Severity};
use crate::fs::path::RepoPath;
use crate::git::{Commit, short};
use crate::parallel;
use crate::scope::{Kind, Reach, Step, Update, short_name};
use crate::secrets::{self, Secret, Source};
use crate::text;

codes! {
    check = "secrets";

    /// A file is a key store, which holds private keys.
    KEY_STORE = Code::error("secrets/key-store");
}

/// What the engine needs to know of this check.
static SPEC: CheckSpec = CheckSpec {
    codes: CODES.with_codes_from_data(|| secrets::kinds().map(secrets::code).collect()),
    input: Input::Everything,
    refs: Refs::All,
    schedule: Schedule::Always,
    identity: Identity::Secret,
    suggests_allow: true,
};

const PUBLISHED: &str = "revoke it with its issuer, as anyone with a clone can read it; then read it from the environment";

pub struct SecretsCheck;

impl Check for SecretsCheck {
    fn spec(&self) -> &'static CheckSpec {
        &SPEC
    }

    fn warm_up(&self) {
        secrets::warm_up();
    }

    fn reader(&self) -> Option<&dyn Reader> {
        Some(self)
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for (index, update) in context.updates() {
            let emit = |found: Vec<RawFinding>| {
                found.into_iter().map(move |raised| RawFinding {
                    update: index,
                    ..raised
                })
            };
            outcome.findings.extend(
                parallel::map(&update.commits, |commit| in_commit(context, update, commit))
                    .into_iter()
                    .flat_map(emit),
            );
            for found in parallel::try_map(&update.tags, |&tag| {
                Ok(in_tag(context, update, &context.repo.tag_text(tag)?))
            })? {
                outcome.findings.extend(emit(found));
            }
            outcome.findings.extend(
                update
                    .pr_context
                    .squashes
                    .iter()
                    .flat_map(|commit| emit(in_commit(context, update, commit))),
            );
            if let Some(title) = update
                .pr_context
                .pull_request
                .as_ref()
                .and_then(|pull_request| pull_request.title.as_ref())
            {
                let help = || "revoke it with its issuer, and edit the title".into();
                outcome.findings.extend(emit(in_words(
                    update,
                    title,
                    "the pull request's title",
                    help,
                )));
            }
            if let (Some(name), None) = (&update.name, update.old) {
                outcome
                    .findings
                    .extend(emit(in_words(update, name, "the ref's name", || {
                        "rename the ref".into()
                    })));
            }
        }
        let steps: Vec<_> = context
            .steps()
            .filter(|step| step.reach != Reach::Tip)
            .collect();
        outcome.findings.extend(
            parallel::map(&steps, |step| in_names(context, step))
                .into_iter()
                .flatten(),
        );
        Ok(())
    }
}

impl Reader for SecretsCheck {
    fn reach(&self) -> Reach {
        Reach::Commit
    }

    fn read(&self, file: &File<'_>, config: &Config) -> Vec<Hit> {
        let source = Source {
            path: file.path,
            custom: &config.secrets.pattern,
            holds_credentials: false,
        };
        let mut secrets = secrets::scan(file.text, source);
        if let Some(undecoded) = file.undecoded {
            // A shell's `>>` adds plain bytes to the end of a UTF-16 file.
            let appended = secrets::scan(undecoded, source)
                .into_iter()
                .filter(|secret| secret.inside != Some("UTF-16"));
            secrets.extend(appended.map(|secret| Secret {
                span: file.text.len()..file.text.len(),
                ..secret
            }));
        }
        secrets
            .into_iter()
            .map(hit)
            .chain(key_store(file))
            .collect()
    }

    fn help(&self, context: &Context<'_, '_>, step: &Step, finding: &Finding) -> String {
        match (step.reach, step.commit, context.scope.kind) {
            (Reach::FullScan, ..) | (_, _, Kind::History | Kind::Landed) => PUBLISHED.into(),
            (_, None, Kind::Push) => {
                "point the ref at something without it, or do not push the ref".into()
            }
            (_, None, _) => {
                "take it out before you commit, and read it from the environment or an ignored file"
                    .into()
            }
            (_, Some(commit), _) => {
                let file = finding
                    .path
                    .as_ref()
                    .map(|path| text::shell_word(&path.to_string()))
                    .unwrap_or_default();
                let how = rewrite::how(
                    context.repo,
                    commit,
                    Part::Files,
                    &format!("take it out and `git add {file}`"),
                );
                let is_public = context.scope.kind == Kind::PullRequest;
                let revoke = if is_public {
                    "revoke it with its issuer, as it has been pushed; "
                } else {
                    ""
                };
                format!(
                    "{revoke}commit {} holds it, so deleting it in a new commit is not enough. Rewrite the history: {how}",
                    short(commit)
                )
            }
        }
    }
}

fn hit(secret: Secret) -> Hit {
    let inside = secret
        .inside
        .map(|encoding| format!(", in {encoding}"))
        .unwrap_or_default();
    let doubt = secret
        .doubt
        .map(|doubt| format!(" ({doubt})"))
        .unwrap_or_default();
    Hit {
        code: secrets::code(&secret.kind),
        severity: if secret.doubt.is_some() {
            Severity::Warning
        } else {
            Severity::Error
        },
        message: format!("{}{inside}{doubt}", secret.name),
        span: secret.span,
        secret: Some(secret.value),
        cause: None,
    }
}

/// A store is encrypted, so it is known by its name. Trust stores and Android's debug key are public.
fn key_store(file: &File<'_>) -> Option<Hit> {
    let path = file.path?;
    let is_store = matches!(
        path.lower_extension().as_str(),
        "p12" | "pfx" | "jks" | "keystore"
    );
    let is_public = || {
        ["trust", "cacerts", "debug.keystore"]
            .iter()
            .any(|word| path.lower_name().contains(word))
    };
    (is_store && !is_public() && str::from_utf8(file.text).is_err()).then(|| Hit {
        code: KEY_STORE,
        severity: Severity::Error,
        message: "key store, which holds private keys".into(),
        span: 0..0,
        secret: Some(text::digest([file.text]).into_bytes()),
        cause: None,
    })
}

/// The secrets in text that is not a file's.
fn in_words(
    update: &Update,
    words: &str,
    place: &str,
    help: impl Fn() -> String,
) -> Vec<RawFinding> {
    let file = File {
        path: None,
        text: words.as_bytes(),
        undecoded: None,
        rules: &[],
    };
    let emit = |spot: reading::Spot| {
        let finding = Finding {
            message: format!("{} in {place}", spot.finding.message),
            help: help(),
            ..spot.finding
        };
        RawFinding {
            waiver: spot.waiver,
            evidence: spot.evidence,
            ..RawFinding::new(0, finding)
        }
    };
    reading::locate(&file, 0, SecretsCheck.read(&file, update.config()), 1)
        .into_iter()
        .map(emit)
        .collect()
}

fn in_commit(context: &Context<'_, '_>, update: &Update, commit: &Commit) -> Vec<RawFinding> {
    let help = |change: &str| match commit.stored_id() {
        _ if matches!(context.scope.kind, Kind::History | Kind::Landed) => PUBLISHED.into(),
        None => "take it out of the message".into(),
        Some(id) => format!(
            "a new commit cannot take it out of {}: {}",
            short(id),
            rewrite::how(context.repo, id, Part::Message, change)
        ),
    };
    let mut found = in_words(update, &commit.message, "the commit message", || {
        help("take it out")
    });
    found.extend(in_words(
        update,
        &commit.header,
        "the commit's header",
        || help("add `--reset-author` once `user.name` and `user.email` are right"),
    ));
    found
        .into_iter()
        .map(|raised| RawFinding {
            finding: raised.finding.in_commit(commit.stored_id()),
            ..raised
        })
        .collect()
}

fn in_tag(context: &Context<'_, '_>, update: &Update, tag: &str) -> Vec<RawFinding> {
    let own_name = tag
        .lines()
        .find_map(|line| line.strip_prefix("tag "))
        .unwrap_or_default();
    let name = update
        .name
        .as_deref()
        .and_then(|name| name.strip_prefix("refs/tags/"))
        .unwrap_or(own_name);
    let help = || match context.scope.kind {
        Kind::History => PUBLISHED.into(),
        _ => format!(
            "make the tag again without it: `git tag -f -a {0} {0}^{{}}`",
            text::shell_word(short_name(name))
        ),
    };
    in_words(update, tag, &format!("the message of tag {name}"), help)
}

fn in_names(context: &Context<'_, '_>, step: &Step) -> Vec<RawFinding> {
    let update = &context.scope.updates[step.update];
    let added: Vec<&RepoPath> = step
        .changes
        .iter()
        .filter(|change| change.before.is_empty())
        .map(|change| &change.path)
        .collect();
    let in_name = |path: &RepoPath| {
        let found = in_words(update, &path.to_string(), "the file's name", || {
            "rename the file, in the commit that added it".into()
        });
        let place = |raised: RawFinding| RawFinding {
            finding: raised.finding.at(path, None).in_commit(step.commit),
            update: step.update,
            origin: crate::checks::outcome::Origin::of(step),
            ..raised
        };
        found.into_iter().map(place).collect::<Vec<_>>()
    };
    added.into_iter().flat_map(in_name).collect()
}
