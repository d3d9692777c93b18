//! Knows the anchors that a page may have on a generated site.
//!
//! Each generator has its own rule for punctuation, and settings and plugins change it. Anchors are
//! therefore compared by their letters and digits alone.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::analysis::markdown::MarkdownPage;
use crate::analysis::site::Generator;

/// One of the groups of this pattern holds an id that a page gives to a heading or a block.
static EXPLICIT_ID: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // `{#id}`, `{: .wide #id }` and `{/* #id */}`
        r"\{(?:[^{}\n]*?[ :*])?#([^ \t\r\n{}\\*]+)",
        // `{: id="id" }`
        r#"\{[^{}\n]*?id=["']?([^ \t\r\n{}"']+)"#,
        // `[#id]` and `<!-- #id -->`, at the end of a heading
        r"(?:\[|<!-- *)#([^ \t\r\n\[\]]+?) *(?:\]|-->) *$",
        // `(id)=`, `:name: id` and `.. _id:`
        r"^ *\(([^()\n]+)\)= *$|^ *:(?:name|label): *([^ \r\n]+)|^\.\. _([^:\n]+):",
    ];
    Regex::new(&format!("(?mR){}", forms.join("|"))).expect("the tests compile the pattern")
});

/// This matches what a generator may leave out of an anchor: attributes, icons and tags.
static DECORATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{[^{}]*\}|\[#[^\[\]]*\]|:[a-z0-9_+-]+:|<[^<>]*>|\]\([^()]*\)")
        .expect("the tests compile the pattern")
});

/// Returns whether `anchor`, which is decoded, may lead somewhere in `page`.
pub fn may_have(page: &MarkdownPage, anchor: &str) -> bool {
    // Themes number their tabs and lines of code under names such as `__tabbed_1_2`.
    if anchor.starts_with("__") {
        return true;
    }
    !anchor.contains(' ') && anchors(page).contains(&letters_and_digits(anchor))
}

/// Returns whether `generator` adds headings to `page` that its text does not show.
pub fn has_includes(page: &MarkdownPage, generator: &Generator) -> bool {
    generator.includes.iter().any(|include| {
        let words = include.trim_start_matches('^');
        page.text.match_indices(words).any(|(at, _)| {
            let line_start = page.line_span(at).start;
            if include.starts_with('^') && !page.text[line_start..at].trim_end().is_empty() {
                return false;
            }

            // A directive of MyST is the opening line of a fence.
            let fence = page.fence_at(at);
            let is_in_block = fence.is_some_and(|fence| fence.span.start < line_start);
            !is_in_block && page.code_at(at).is_none()
        })
    })
}

/// Returns the ids that `text` gives to its headings and blocks.
pub fn explicit_ids(text: &str) -> impl Iterator<Item = &str> {
    EXPLICIT_ID.captures_iter(text).filter_map(|groups| {
        let id = groups.iter().skip(1).flatten().next()?;
        Some(id.as_str())
    })
}

/// Returns what all generators keep of `text` in an anchor.
pub fn letters_and_digits(text: &str) -> String {
    let lower = text.nfkd().flat_map(char::to_lowercase);
    lower.filter(|c| c.is_alphanumeric()).collect()
}

fn anchors(page: &MarkdownPage) -> &HashSet<String> {
    page.site_anchors.get_or_init(|| {
        let ids = page.ids.iter().map(String::as_str);
        let ids = ids.chain(explicit_ids(&page.text));
        let mut anchors: HashSet<String> = ids.map(letters_and_digits).collect();

        for label in page.footnotes.keys() {
            let label = letters_and_digits(label);
            anchors.extend([format!("fn{label}"), format!("fnref{label}")]);
        }

        let mut repeats: HashMap<String, usize> = HashMap::new();
        let titles = page.titles.iter().map(|title| title.text.as_str());
        for spelling in titles.chain(other_titles(page)).flat_map(spellings) {
            let count = repeats.entry(spelling.clone()).or_default();
            if *count > 0 {
                anchors.insert(format!("{spelling}{count}"));
            }
            *count += 1;
            anchors.insert(spelling);
        }
        anchors
    })
}

/// Returns the titles that only a generator sees: that of the frontmatter, those of tabs and
/// components, and headings that lack their space or are inside another block.
fn other_titles(page: &MarkdownPage) -> impl Iterator<Item = &str> {
    page.lines().filter_map(|(start, line)| {
        let words = line.trim_start();
        let at = start + line.len() - words.len();
        // An indented block and a directive of MyST hold Markdown, and not code.
        let is_fenced = page.fence_at(at).is_some_and(|fence| {
            page.text[fence.span.clone()].starts_with(['`', '~'])
                && !fence.language.starts_with('{')
        });
        let is_known = page
            .titles
            .binary_search_by_key(&at, |title| title.span.start)
            .is_ok();
        if is_fenced || is_known {
            return None;
        }

        if words.starts_with('<') {
            return component_title(words);
        }
        let openings = ["#", "title:", "=== "];
        openings.iter().find_map(|mark| words.strip_prefix(mark))
    })
}

/// Returns the title of a component, such as `<Accordion title="Setup">`.
fn component_title(tag: &str) -> Option<&str> {
    let attributes = [" title=\"", " label=\""];
    let (_, value) = attributes.iter().find_map(|name| tag.split_once(name))?;
    value.split('"').next()
}

/// Returns each way in which a generator may spell the anchor of `title`.
fn spellings(title: &str) -> HashSet<String> {
    let bare = DECORATION.replace_all(title, "");
    let plain = letters_and_digits(&bare);

    // Python-Markdown drops accents, and then the letters that are not ASCII.
    let ascii: String = plain.chars().filter(char::is_ascii).collect();

    // kramdown drops an accented letter whole, and a leading number too.
    let strict = letters_and_digits(&bare.replace(|c: char| !c.is_ascii(), ""));
    let unnumbered = match strict.trim_start_matches(char::is_numeric) {
        "" => "section".to_owned(),
        letters => letters.to_owned(),
    };

    HashSet::from([
        letters_and_digits(title),
        letters_and_digits(&bare.replace('&', "and")),
        plain,
        ascii,
        strict,
        unnumbered,
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(text: &str) -> MarkdownPage {
        MarkdownPage::parse(text.into())
    }

    #[test]
    fn each_generators_explicit_id_is_known() {
        for text in [
            "## A {#own}",
            "## A { #own }",
            "## A {: #own }",
            "## A\n{:#own}",
            "## A {: .wide #own }",
            "## A {: id=\"own\" }",
            "## A \\{#own\\}",
            "## A {/* #own */}",
            "## A <!-- #own -->",
            "## A [#own]\r\n",
            "(own)=\r\n## A",
            "```{figure} a.png\n:name: own\n```",
        ] {
            assert!(explicit_ids(text).eq(["own"]), "{text}");
        }
    }

    #[test]
    fn an_anchor_is_found_however_a_generator_spells_it() {
        let page = page(
            "## 1. Café & bar\n\n## :material-cog: Use {.wide}\n\n## Use\n\n!!! note\n\n    ### Inner\n\n```sh\n# comment\n```\n",
        );

        for anchor in ["_1-cafe-bar", "caf-bar", "1-cafe-and-bar", "use_1", "inner"] {
            assert!(may_have(&page, anchor), "{anchor}");
        }
        for anchor in ["use_2", "comment", "cafe bar", "nowhere"] {
            assert!(!may_have(&page, anchor), "{anchor}");
        }
    }

    #[test]
    fn the_title_of_a_component_or_a_tab_is_an_anchor() {
        let page = page("<Accordion title=\"Set up\">\n\n=== \"On Linux\"\n");

        assert!(may_have(&page, "set-up"));
        assert!(may_have(&page, "on-linux"));
    }

    #[test]
    fn an_include_counts_unless_it_is_only_shown() {
        let mut generator = Generator::default();
        generator.includes = vec!["^:::".into(), "{include}".into()];

        for text in ["::: module\n", "```{include} a.md\n```\n"] {
            assert!(has_includes(&page(text), &generator), "{text}");
        }
        for text in ["```\n::: module\n```\n", "`{include}`", "a ::: b"] {
            assert!(!has_includes(&page(text), &generator), "{text}");
        }
    }
}
