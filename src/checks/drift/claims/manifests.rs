//! Finds the claims in the description of a package, a plugin or a marketplace.

use std::ops::Range;

use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::claim::{Claim, Strength, Subject};
use super::finder::ClaimFinder;
use crate::analysis::markdown::MarkdownPage;
use crate::checks::drift::phrases::{Phrase, Wording};
use crate::fs::path::RepoPath;

/// These keys describe the project in TOML and YAML: a package's, a site's and a citation's.
const DESCRIPTION_KEYS: [&str; 3] = ["description", "site_description", "abstract"];

/// Returns the claims of the manifest at `path`.
pub fn find(finder: &ClaimFinder<'_>, path: &RepoPath, manifest: &MarkdownPage) -> Vec<Claim> {
    let descriptions = if path.lower_extension() == "json" {
        json_descriptions(&manifest.text)
    } else {
        line_descriptions(manifest)
    };

    let mut claims = Vec::new();
    for Description { span, subject } in descriptions {
        let text = &manifest.text[span.start..];
        let found = finder.claims_in(path, manifest, span);

        for (index, mut claim) in found.into_iter().enumerate() {
            let is_first_headline = index == 0 && is_headline(&claim.phrase, text);
            claim.strength = if is_first_headline || is_total(&claim.phrase) {
                Strength::Strong
            } else {
                Strength::Weak
            };
            claim.subject = subject.clone();
            claims.push(claim);
        }
    }
    claims
}

/// Returns whether the first phrase of `description` counts all that the package has.
///
/// A description that opens with a number does, whatever it calls them: "12 writing skills". So
/// does a later number in digits that no modifier narrows: "A kit with 12 skills for writers".
fn is_headline(phrase: &Phrase, description: &str) -> bool {
    description.starts_with(|c: char| c.is_ascii_digit())
        || (!phrase.is_narrowed() && !phrase.is_spelled)
}

/// Returns true for "and 3 agents", but not for "and 3 review agents" or "and 3 agents for review".
fn is_total(phrase: &Phrase) -> bool {
    !phrase.is_narrowed() && phrase.wording > Wording::Doubtful
}

/// A `Description` is the place where a manifest describes the project or a plugin.
#[derive(Debug)]
struct Description {
    span: Range<usize>,
    subject: Subject,
}

/// Returns the descriptions of a TOML or YAML file, each of which is the rest of its key's line.
fn line_descriptions(manifest: &MarkdownPage) -> Vec<Description> {
    let mut descriptions = Vec::new();
    for (start, line) in manifest.lines() {
        let after_key = DESCRIPTION_KEYS
            .iter()
            .find_map(|key| line.strip_prefix(key));
        let Some(after_key) = after_key else {
            continue;
        };

        let value = after_key.trim_start_matches([':', '=', ' ', '"', '\'']);
        let end = start + line.len();
        descriptions.push(Description {
            span: end - value.len()..end,
            subject: Subject::Surroundings,
        });
    }
    descriptions
}

/// Returns the file's own descriptions, and then those of the plugins that it lists.
fn json_descriptions(text: &str) -> Vec<Description> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    let Some(ast::Value::Object(top)) = parsed.ok().and_then(|parsed| parsed.value) else {
        return Vec::new();
    };

    let mut descriptions = Vec::new();
    descriptions.extend(description_in(&top, Subject::Surroundings));
    if let Some(metadata) = top.get_object("metadata") {
        descriptions.extend(description_in(metadata, Subject::Surroundings));
    }

    let Some(plugins) = top.get_array("plugins") else {
        return descriptions;
    };
    for plugin in plugins.elements.iter().filter_map(ast::Value::as_object) {
        if let Some(name) = plugin.get_string("name") {
            let subject = Subject::Plugin(name.value.to_string());
            descriptions.extend(description_in(plugin, subject));
        }
    }
    descriptions
}

fn description_in(object: &ast::Object<'_>, subject: Subject) -> Option<Description> {
    let with_quotes = object.get_string("description")?.range;
    Some(Description {
        span: with_quotes.start + 1..with_quotes.end - 1,
        subject,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marketplace_describes_itself_and_each_named_plugin() {
        let text = r#"{"plugins": [{"name": "web", "description": "c"}, {"description": "d"}, 1],
            "metadata": {"description": "b"}, "description": "a"}"#;

        let found: Vec<_> = json_descriptions(text)
            .into_iter()
            .map(|description| (&text[description.span], description.subject))
            .collect();

        let expected = [
            ("a", Subject::Surroundings),
            ("b", Subject::Surroundings),
            ("c", Subject::Plugin("web".into())),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn json_that_is_no_object_has_no_description() {
        assert!(json_descriptions("[1]").is_empty());
        assert!(json_descriptions("{\"description\": ").is_empty());
    }

    #[test]
    fn only_an_unindented_key_describes_the_project() {
        let manifest = MarkdownPage::plain("abstract: 'a'\n  description: b\n".into());

        let found = line_descriptions(&manifest);

        assert_eq!(found.len(), 1);
        assert_eq!(&manifest.text[found[0].span.clone()], "a'");
    }
}
