//! The places where a repository says how many of something it has.

use anyhow::Result;
use jsonc_parser::ast;

use super::nouns::{self, Nouns};
use super::phrases::{self, Footing, Phrase};
use super::{MOST, tables, trees};
use crate::analysis::conventions::{self, WORDS, slug, words};
use crate::analysis::inventory::{self, Inventory, Kind, places, plugins};
use crate::analysis::markdown::{Page, has_too_much_markup};
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::text::{LONGEST_LINE, line_around};

/// Files whose `description` speaks for the project.
const PACKAGE_FILES: [&str; 5] = [
    "package.json",
    "pyproject.toml",
    "cargo.toml",
    "mkdocs.yml",
    "citation.cff",
];
const SCRIPTS: [&str; 4] = ["sh", "bat", "cmd", "ps1"];

/// How much it takes to call a claim wrong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It must once have been right.
    Weak,
    /// It must at least be near the truth.
    Medium,
    Strong,
}

#[derive(Clone, PartialEq)]
pub enum Subject {
    /// What is around the file that says it.
    Surroundings,
    Folder(RepoPath),
    Plugin(String),
    /// A heading or label that may be a plugin's or a folder's name.
    Named(String),
}

#[derive(Clone)]
pub struct Claim {
    pub phrase: Phrase,
    pub path: RepoPath,
    pub line: usize,
    /// Where the number is in its file.
    at: usize,
    /// The whole line.
    pub text: String,
    pub subject: Subject,
    pub strength: Strength,
}

impl Claim {
    /// `phrase` was found in the text from `offset`.
    fn of(mut phrase: Phrase, path: &RepoPath, page: &Page, offset: usize) -> Self {
        let at = offset + phrase.digits.start;
        let (line, span) = page.line_at(at);
        phrase.digits = at - span.start..at - span.start + phrase.digits.len();
        let strength = match phrase.footing {
            Footing::Explicit => Strength::Strong,
            Footing::Prominent | Footing::Plain => Strength::Medium,
            Footing::Doubtful => Strength::Weak,
        };
        Self {
            phrase,
            path: path.clone(),
            line,
            at,
            text: page.text[span].into(),
            subject: Subject::Surroundings,
            strength,
        }
    }
}

pub fn is_front_page(path: &RepoPath) -> bool {
    WORDS.front_pages.is_in(&path.name())
}

fn is_page(path: &RepoPath) -> bool {
    conventions::is_markdown(path) || path.ends_with("llms.txt")
}

pub fn may_hold_claims(path: &RepoPath) -> bool {
    let extension = || path.lower_extension();
    let is_near_top = || path.folders().count() <= 2;
    (conventions::is_markdown(path)
        || plugins::root_of(path).is_some()
        || (PACKAGE_FILES.iter().any(|name| path.ends_with(name)) || path.ends_with("llms.txt"))
        || (SCRIPTS.contains(&&*extension()) && is_near_top()))
        && !places::is_skill_file(path)
        && !inventory::is_stewards(path)
}

/// What a skill or an agent says is addressed to a model, and is full of examples.
pub fn is_an_account(inventory: &Inventory, path: &RepoPath) -> bool {
    !inventory.is_part_of_component(path)
        && !conventions::holds_samples(&path.parent())
        && !conventions::is_pattern_name(&path.name())
        && !conventions::is_history(path)
        && !conventions::is_edition(path)
}

/// Whether the text at `offset` is under a heading, or a label in bold, that tells of a release, a plan or someone else.
pub fn is_aside(page: &Page, offset: usize) -> bool {
    let tells = |text: &str| {
        WORDS.aside_headings.is_in(text)
            || conventions::has_version(text)
            || conventions::has_date(text)
            || slug(text).contains("what-s-new")
    };
    let mut headings = page.headings_at(offset).peekable();
    let section_start = headings
        .peek()
        .map_or(0, |heading| heading.span.end)
        .min(offset);
    let is_entry = |line: &str| {
        line.trim().is_empty()
            || line.trim_start().starts_with(['-', '|', '>'])
            || line.trim_start().starts_with("* ")
    };
    let line_start = page.line_at(offset).1.start.max(section_start);
    let label = page.text[section_start..line_start]
        .lines()
        .rev()
        .take(60)
        .find(|line| !is_entry(line))
        .filter(|_| is_entry(page.line(offset)));
    headings.any(|heading| heading.level > 1 && tells(&heading.text))
        || label.is_some_and(|label| {
            label.len() < 100 && label.trim_end().ends_with(['*', ':']) && tells(label)
        })
}

pub struct Reader<'a, 'r> {
    pub tree: &'a Tree<'r>,
    pub inventory: &'a Inventory,
    pub nouns: &'a Nouns,
    pub own_names: Vec<String>,
}

impl<'a, 'r> Reader<'a, 'r> {
    pub fn new(tree: &'a Tree<'r>, inventory: &'a Inventory, nouns: &'a Nouns) -> Result<Self> {
        let readme = tree
            .text_at(&RepoPath::new("README.md"))?
            .unwrap_or_default();
        let title = readme
            .lines()
            .find_map(|line| line.strip_prefix("# "))
            .unwrap_or_default();
        let at_root = inventory
            .plugins
            .iter()
            .filter(|plugin| plugin.root.as_ref().is_some_and(RepoPath::is_root));
        let own_names = words(title)
            .take(4)
            .chain(at_root.take(1).flat_map(|plugin| words(&plugin.name)))
            .collect();
        Ok(Self {
            tree,
            inventory,
            nouns,
            own_names,
        })
    }

    /// Whether a line that is too long for `claims` plainly states a count.
    pub fn misses_a_count(&self, path: &RepoPath) -> Result<bool> {
        let text = self.tree.text_at(path)?.unwrap_or_default();
        let long = text
            .lines()
            .filter(|line| line.len() > nouns::LONGEST_LINE && self.nouns.is_in(line));
        let mut pieces = long
            .flat_map(|line| line.as_bytes().chunks(nouns::LONGEST_LINE))
            .map(String::from_utf8_lossy);
        let is_plain = |phrase: &Phrase| phrase.footing >= Footing::Prominent;
        Ok(pieces.any(|piece| {
            self.nouns.is_in(&piece)
                && phrases::find(&piece, self.nouns, &self.own_names)
                    .iter()
                    .any(is_plain)
        }))
    }

    /// None for a file that is past the limits.
    pub fn claims(&self, path: &RepoPath) -> Result<Option<Vec<Claim>>> {
        let Some(file) = self.tree.file(path)?.filter(|file| file.path == *path) else {
            return Ok(Some(Vec::new()));
        };
        let Some(text) = self
            .tree
            .text(file.blob)?
            .filter(|text| !has_too_much_markup(text))
        else {
            return Ok(None);
        };
        let (mut lines, mut found) = (self.nouns.lines_that_may_count(&text), 0);
        lines.retain(|(_, line)| {
            let phrases = if found > MOST {
                0
            } else {
                phrases::find(line, self.nouns, &self.own_names).len()
            };
            found += phrases;
            phrases > 0 || !is_page(path)
        });
        if is_page(path) {
            let cells = tables::find(&text, self.nouns, self.inventory);
            return match found + cells.len() {
                0 => Ok(Some(Vec::new())),
                1..=MOST
                    if cells
                        .iter()
                        .all(|(row, _)| line_around(&text, *row).len() < LONGEST_LINE) =>
                {
                    self.in_page(path, &*self.tree.page(file.blob)?, &lines, cells)
                        .map(Some)
                }
                _ => Ok(None),
            };
        } else if lines.is_empty() {
            return Ok(Some(Vec::new()));
        } else if found > MOST
            || text
                .lines()
                .any(|line| line.len() > LONGEST_LINE && self.nouns.is_in(line))
        {
            return Ok(None);
        }
        let page = Page::plain(text);
        let mut claims = Vec::new();
        if SCRIPTS.contains(&&*path.lower_extension()) {
            // What a script prints is a claim. What its comments say is too often an example.
            for (start, line) in page.lines() {
                let printed = ["echo ", "@echo ", "printf ", "Write-Host "]
                    .iter()
                    .find_map(|verb| line.trim_start().strip_prefix(verb));
                let found = printed.map(|printed| {
                    self.at(
                        path,
                        &page,
                        start + line.len() - printed.len(),
                        printed.len(),
                    )
                });
                claims.extend(found.into_iter().flatten().map(|claim| Claim {
                    strength: claim.strength.min(Strength::Medium),
                    ..claim
                }));
            }
            return Ok(Some(claims));
        }
        for (span, subject) in descriptions(path, &page) {
            for (index, claim) in self
                .at(path, &page, span.start, span.len())
                .into_iter()
                .enumerate()
            {
                // A plugin's description opens with all that it has, whatever it calls them.
                let opens =
                    index == 0 && page.text[span.start..].starts_with(|c: char| c.is_ascii_digit());
                let is_whole =
                    claim.phrase.narrowed_by.is_empty() && claim.phrase.footing > Footing::Doubtful;
                let is_headline =
                    index == 0 && claim.phrase.narrowed_by.is_empty() && !claim.phrase.is_spelled;
                let strength = if opens || is_whole || is_headline {
                    Strength::Strong
                } else {
                    Strength::Weak
                };
                claims.push(Claim {
                    subject: subject.clone(),
                    strength,
                    ..claim
                });
            }
        }
        Ok(Some(claims).filter(|claims| claims.len() <= MOST))
    }

    /// The claims in `length` bytes from `offset`.
    fn at(&self, path: &RepoPath, page: &Page, offset: usize, length: usize) -> Vec<Claim> {
        let part = &page.text[offset..offset + length];
        let found = if self.nouns.is_in(part) {
            phrases::find(part, self.nouns, &self.own_names)
        } else {
            Vec::new()
        };
        found
            .into_iter()
            .map(|phrase| Claim::of(phrase, path, page, offset))
            .collect()
    }

    fn in_page(
        &self,
        path: &RepoPath,
        page: &Page,
        lines: &[(usize, &str)],
        cells: Vec<(usize, Phrase)>,
    ) -> Result<Vec<Claim>> {
        let is_record = conventions::is_record(path) || conventions::reads_as_record(&page.text);
        let lead_end = page
            .headings
            .iter()
            .find(|heading| heading.level > 1)
            .map_or(page.text.len(), |heading| heading.span.start);
        let (mut claims, mut drawing) = (Vec::new(), (None, Vec::new()));
        for &(start, line) in lines {
            let found = self.at(path, page, start, line.len());
            if found.is_empty() || is_aside(page, start) {
                continue;
            } else if let Some(fence) = page.fence_at(start + line.len() - 1) {
                let (drawn, branches) = &mut drawing;
                if drawn.replace(fence.span.start) != Some(fence.span.start) {
                    *branches = trees::branches(self.tree, &path.parent(), page, fence)?;
                    if branches.is_empty() {
                        *branches = trees::branches(self.tree, &RepoPath::default(), page, fence)?;
                    }
                }
                let branch =
                    branches[branches.partition_point(|branch| branch.comment < start)..].first();
                let branch = branch.filter(|branch| branch.comment < start + line.len());
                let Some(branch) = branch.filter(|_| !is_record) else {
                    continue;
                };
                let end = page.line_at(branch.comment).1.end;
                let mut found = self.at(path, page, branch.comment, end - branch.comment);
                if found.is_empty() {
                    // In `skills/ (12)` the folder's name is the noun.
                    found = self.at(path, page, start, line.len());
                }
                for claim in found.into_iter().take(1) {
                    let is_theirs = claim.phrase.narrowed_by.is_empty()
                        || branch.path.lower_name().starts_with(&claim.phrase.noun);
                    let strength = if is_theirs && claim.phrase.footing != Footing::Plain {
                        Strength::Strong
                    } else {
                        Strength::Weak
                    };
                    claims.push(Claim {
                        subject: Subject::Folder(branch.path.clone()),
                        strength,
                        ..claim
                    });
                }
                continue;
            }
            for claim in found {
                let (before, after) = (
                    &line[..claim.at - start],
                    &line[claim.at - start + claim.phrase.digits.len()..],
                );
                let is_badge = |url: &str| url.contains("/badge/") || url.ends_with("message=");
                let is_marked = before.ends_with("-->")
                    || before.rsplit(['(', '"']).next().is_some_and(is_badge);
                let is_code = page
                    .code_at(claim.at)
                    .is_some_and(|code| code.len() > claim.phrase.digits.len() + 2);
                let is_apart = is_remark(&before.replace('\n', " "))
                    || conventions::has_date(after.split(". ").next().unwrap_or_default());
                if !is_code && (is_marked || (!is_record && !is_apart)) {
                    let start = page.line_at(claim.at).1.start;
                    claims.push(self.in_context(claim, page, start, start < lead_end));
                }
            }
        }
        for (start, phrase) in cells {
            let claim = Claim::of(phrase, path, page, start);
            let is_known = claims.iter().any(|known| known.at == claim.at);
            if !is_record && !is_known && !is_aside(page, start) && page.fence_at(start).is_none() {
                claims.push(self.in_context(claim, page, start, false));
            }
        }
        Ok(claims)
    }

    /// Weighs a claim by the headings above it, and by its page.
    fn in_context(&self, claim: Claim, page: &Page, start: usize, is_in_lead: bool) -> Claim {
        let Claim {
            phrase, text, path, ..
        } = &claim;
        let headings: Vec<_> = page
            .headings_at(start)
            .filter(|heading| heading.level > 1)
            .collect();
        let label = text
            .trim_start_matches(['|', '-', '*', ' ', '#', '[', '`'])
            .split(['|', ':', '(', ']', '—'])
            .next()
            .unwrap_or_default();
        let titles = headings.iter().map(|heading| {
            heading
                .text
                .split(['(', '—', ':'])
                .next()
                .unwrap_or_default()
        });
        let is_place = |name: &String| self.inventory.place_named(name).is_some();
        let named = [label].into_iter().chain(titles).map(slug).find(is_place);

        let is_topic = |name: &str| {
            words(name).any(|word| {
                !WORDS.indexes.fillers.has(&word)
                    && !WORDS.counts.fillers.has(&word)
                    && !WORDS.counts.summaries.has(&word)
                    && word.parse::<u32>().is_err()
                    && Kind::named(&word).is_none()
            })
        };
        let heads_topic = headings
            .first()
            .is_some_and(|heading| heading.span.contains(&start) && is_topic(&heading.text));
        let is_topics_entry = text.trim_start().starts_with(['|', '-', '*'])
            && !label.contains(|c: char| c.is_ascii_digit())
            && is_topic(label)
            && text[..phrase.digits.start].contains(['(', '|', '—', ':']);
        let is_for_one_host = headings
            .iter()
            .any(|heading| WORDS.counts.hosts.is_in(&heading.text))
            && !text.to_lowercase().contains("all ");
        let is_headline = is_in_lead && path.lower_name().starts_with("readme");
        let strength = match claim.strength {
            _ if phrase.narrowed_by.is_empty()
                && phrase.labels.iter().any(|label| label == "free")
                && named.is_none()
                && !heads_topic =>
            {
                claim.strength.max(Strength::Medium)
            }
            _ if named.is_some() && phrase.narrowed_by.is_empty() => Strength::Medium,
            Strength::Medium if heads_topic || is_topics_entry || is_for_one_host => Strength::Weak,
            Strength::Medium if is_headline && phrase.digits.start < 250 => Strength::Strong,
            Strength::Weak
                if is_headline
                    && phrase
                        .labels
                        .iter()
                        .all(|word| WORDS.counts.fillers.has(word))
                    && !phrase.is_spelled =>
            {
                Strength::Medium
            }
            Strength::Strong if !is_front_page(path) && !text.contains("<!--") => Strength::Medium,
            other => other,
        };
        // "12 marketing skills" may be about the folder of that name, which its history can confirm.
        let named = named.or(Some(slug(&phrase.narrowed_by.join(" ")))
            .filter(|name| is_place(name) && path.parent().is_root()));
        Claim {
            subject: named.map_or(Subject::Surroundings, Subject::Named),
            strength,
            ..claim
        }
    }
}

/// Whether what comes after `before` on its line is quoted, or is about a release or another project.
fn is_remark(before: &str) -> bool {
    let sentence = before.rsplit(". ").next().unwrap_or_default();
    let opening = before
        .split([':', '—'])
        .next()
        .filter(|opening| opening.len() < before.len() && opening.len() < 60)
        .unwrap_or_default();
    let has_link = sentence
        .match_indices("](http")
        .any(|(at, _)| !sentence[..at].contains("!["));
    let is_quoted = !before.contains('<')
        && (before.matches('"').count() % 2 == 1 && !before.contains("description:")
            || before.matches('“').count() > before.matches('”').count());
    has_link
        || is_quoted
        || before.matches("~~").count() % 2 == 1
        || conventions::has_version(opening)
        || conventions::has_date(before)
        || sentence
            .split(' ')
            .any(|word| !word.contains('/') && WORDS.counts.asides.is_in(word))
        || words(sentence)
            .zip(words(sentence).skip(1))
            .any(|(word, next)| {
                word == "version"
                    && next.parse::<u32>().is_ok()
                    && sentence.len() < 40
                    && !sentence.contains(['|', '·', '•'])
            })
        || (conventions::has_version(sentence) && WORDS.counts.verbs.is_in(sentence))
}

/// Where a manifest describes the project or a plugin.
fn descriptions(path: &RepoPath, page: &Page) -> Vec<(std::ops::Range<usize>, Subject)> {
    if path.lower_extension() != "json" {
        let value = |(start, line): (usize, &str)| {
            let key = ["description", "site_description", "abstract"]
                .iter()
                .find_map(|key| line.strip_prefix(key))?;
            Some((
                start + line.len() - key.trim_start_matches([':', '=', ' ', '"', '\'']).len()
                    ..start + line.len(),
                Subject::Surroundings,
            ))
        };
        return page.lines().filter_map(value).collect();
    }
    let parsed = jsonc_parser::parse_to_ast(&page.text, &Default::default(), &Default::default());
    let Some(ast::Value::Object(top)) = parsed.ok().and_then(|parsed| parsed.value) else {
        return Vec::new();
    };
    let span = |object: &ast::Object<'_>| {
        object
            .get_string("description")
            .map(|text| text.range.start + 1..text.range.end - 1)
    };
    let own = [Some(&top), top.get_object("metadata")]
        .into_iter()
        .flatten()
        .filter_map(span)
        .map(|span| (span, Subject::Surroundings));
    let entries = top
        .get_array("plugins")
        .into_iter()
        .flat_map(|list| &list.elements)
        .filter_map(|entry| {
            let entry = entry.as_object()?;
            Some((
                span(entry)?,
                Subject::Plugin(entry.get_string("name")?.value.to_string()),
            ))
        });
    own.chain(entries).collect()
}
