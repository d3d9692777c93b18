//! Finds the names of files in every form that is no plain path.
//!
//! A name may lack its extension, be in another letter case, join its words in another way, or hold
//! spaces. So each word of a text is compared by its letters and digits alone.

use std::iter;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::context::Referrer;
use super::lookup::MAX_MATCHES;
use super::paths::{Mentions, PathFinder};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::link::LinkKind;
use crate::analysis::{conventions, language};
use crate::fs::path::RepoPath;
use crate::text::{encode_link_target, encode_url_path, is_path_byte};

/// Phrases of up to this many bytes in all get the fastest automaton, which is slow to build.
const MAX_DFA_BYTES: usize = 16 * 1024;

/// A `NameKey` is a hash of a name's letters and digits, in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameKey(u64);

impl NameKey {
    /// Returns the key of the file at `path`. It ignores the extensions, and a suffix like `@2x`.
    pub fn of_file(path: &RepoPath) -> Self {
        if language::stands_for_folder(path) {
            return Self::of_word(&path.parent().name());
        }
        let name = path.name();
        let stem = name.trim_start_matches('.').split(['.', '@']).next();
        Self::of_word(stem.unwrap_or_default())
    }

    /// Hashes `word` as it is read, because a text has too many words to copy each of them.
    fn of_word(word: &str) -> Self {
        const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
        const FNV_PRIME: u64 = 0x0100_0000_01b3;

        let letters = word.bytes().filter(|&byte| is_letter(byte));
        Self(letters.fold(FNV_OFFSET, |hash, byte| {
            (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(FNV_PRIME)
        }))
    }
}

/// `Spellings` finds the names of some of a tree's files.
pub struct Spellings<'f> {
    files: &'f FileSet<'f>,
    by_key: HashMap<NameKey, Vec<FileId>>,
    /// This finds the names that are not one word, such as `Price List.md` and `[id].tsx`.
    phrases: AhoCorasick,
    /// For each phrase, this holds the files that it names, and how surely.
    named_by_phrase: Vec<Vec<(FileId, LinkKind)>>,
}

impl<'f> Spellings<'f> {
    /// Prepares to find the names of `wanted`.
    pub fn new(files: &'f FileSet<'f>, wanted: &[FileId]) -> Result<Self> {
        let mut by_key: HashMap<_, Vec<_>> = HashMap::default();
        let mut by_phrase: HashMap<_, Vec<_>> = HashMap::default();
        for &id in wanted {
            let path = files.path(id);
            by_key.entry(NameKey::of_file(path)).or_default().push(id);
            for (phrase, kind) in phrases_for(path) {
                by_phrase.entry(phrase).or_default().push((id, kind));
            }
        }

        let (phrases, named_by_phrase): (Vec<String>, _) = by_phrase.into_iter().unzip();
        let is_small = phrases.iter().map(String::len).sum::<usize>() <= MAX_DFA_BYTES;
        let phrases = AhoCorasick::builder()
            .kind(is_small.then_some(AhoCorasickKind::DFA))
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest)
            .build(phrases)?;
        Ok(Self {
            files,
            by_key,
            phrases,
            named_by_phrase,
        })
    }

    /// Adds the links that `from` makes by name, and returns the key of every name that it has.
    pub fn search(
        &self,
        from: &Referrer<'_>,
        paths: &PathFinder<'_>,
        found: &mut Mentions,
    ) -> HashSet<NameKey> {
        let mut keys = self.search_phrases(from, found);
        let mut seen = HashSet::default();

        for (start, text) in words(from.text) {
            let is_quoted = from.is_quoted(start, start + text.len());
            if is_quoted && !from.is_page {
                paths.add_quoted_folder(from, start, text, found);
            }

            let key = NameKey::of_word(text);
            let Some(named) = self.by_key.get(&key) else {
                continue;
            };
            keys.insert(key);
            if named.len() > MAX_MATCHES {
                continue;
            }

            let word = Word {
                text,
                extension: extension_after(from.text, start + text.len()),
                is_quoted,
            };
            if word.may_name_file() && seen.insert((word, from.aside_at(start))) {
                let meant = named.iter().filter(|&&id| self.is_meant(from, word, id));
                let links = meant.map(|&id| from.link(id, self.kind_of(word, id), start));
                found.links.extend(links);
            }
        }
        keys
    }

    fn search_phrases(&self, from: &Referrer<'_>, found: &mut Mentions) -> HashSet<NameKey> {
        let mut keys = HashSet::default();
        let mut seen = HashSet::default();

        for hit in self.phrases.find_iter(from.text) {
            // `>=1.0` does not name a file called `=1.0`, nor `price lists` one called `Price List`.
            let is_range = from.text[hit.start()..].starts_with('=');
            let continues_word =
                |c: char| c.is_ascii_alphanumeric() || (is_range && "<>=~!".contains(c));
            let is_whole = !from.text[..hit.start()].ends_with(continues_word)
                && !from.text[hit.end()..].starts_with(|c: char| c.is_ascii_alphanumeric());
            if !is_whole || !seen.insert(hit.pattern()) {
                continue;
            }

            let named = &self.named_by_phrase[hit.pattern()];
            keys.insert(NameKey::of_file(self.files.path(named[0].0)));
            if named.len() <= MAX_MATCHES {
                for &(id, kind) in named {
                    found.links.push(from.link(id, kind, hit.start()));
                }
            }
        }
        keys
    }

    /// Returns whether `word`, which has the key of the file `id`, may mean that file.
    fn is_meant(&self, from: &Referrer<'_>, word: Word<'_>, id: FileId) -> bool {
        let path = self.files.path(id);

        if let Some(extension) = word.extension {
            if language::is_source(path) {
                return false;
            }

            // The path of the file itself is found as a path. This is the name in another letter
            // case, or of what is made from the file, as `flow.png` is made from `flow.svg`.
            let is_own_extension = extension.eq_ignore_ascii_case(&path.lower_extension());
            let written = format!("{}.{extension}", word.text);
            let is_made_from_it =
                extension == "html" || language::is_media(&RepoPath::new(&written));
            return if is_own_extension {
                self.files.named(&written).is_empty()
            } else {
                is_made_from_it
            };
        }

        if !language::is_source(path) {
            return word.is_quoted || word.text == path.stem();
        }

        // Source is loaded by name only where the name is a whole string, or a value in settings.
        let is_own_stem = path.name().rsplit_once('.').map(|(stem, _)| stem) == Some(word.text);
        let is_value = word.is_quoted || !from.is_source;
        let is_beside_settings = !from.is_source && path.parent() == from.path.parent();
        is_own_stem && is_value && (word.is_compound() || is_beside_settings)
    }

    /// Returns `Path` if `word` is the whole and telling name of a file that has no extension.
    fn kind_of(&self, word: Word<'_>, id: FileId) -> LinkKind {
        // A link is often named after the folder that it leads to.
        let is_link = self.files.file(id).is_link;
        if word.is_compound() && !is_link && self.files.named(word.text) == [id] {
            LinkKind::Path
        } else {
            LinkKind::Name
        }
    }
}

/// A `Word` is a run of letters, digits, hyphens and underscores, with what stands next to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Word<'t> {
    text: &'t str,
    extension: Option<&'t str>,
    is_quoted: bool,
}

impl Word<'_> {
    /// Returns whether anything sets the word apart from an ordinary one.
    fn may_name_file(self) -> bool {
        const MIN_LENGTH: usize = 3;

        let stands_out = self.is_quoted || self.extension.is_some() || self.is_compound();
        stands_out && self.text.len() >= MIN_LENGTH
    }

    /// Returns whether it is made of several words, as `price-list` and `priceList` are.
    fn is_compound(self) -> bool {
        let inner = self.text.trim_matches(['-', '_']).as_bytes();
        let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        inner.contains(&b'-') || inner.contains(&b'_') || inner.windows(2).any(is_hump)
    }
}

/// Returns the ways to write the name of `path` that no single word or plain path covers.
fn phrases_for(path: &RepoPath) -> Vec<(String, LinkKind)> {
    let name = path.name();
    let mut phrases = Vec::new();

    if !name.bytes().all(is_path_byte) || !name.is_ascii() {
        let written = [
            name.to_string(),
            name.replace(' ', "%20"),
            name.replace(' ', "\\ "),
            name.replace('&', "&amp;"),
            encode_url_path(&name),
            encode_link_target(&name),
        ];
        phrases.extend(written.map(|phrase| (phrase, LinkKind::Path)));
    }

    // Editors of Markdown escape an underscore, even in a link's target.
    if name.contains('_') && !language::is_source(path) {
        phrases.push((name.replace('_', "\\_"), LinkKind::Path));
    }

    // A wiki links to a page by its title.
    let title: Vec<String> = conventions::words(&path.stem()).collect();
    if title.len() > 1 && (language::is_page(path) || name.contains(' ')) {
        phrases.push((title.join(" "), LinkKind::Name));
    }

    phrases.sort_unstable();
    phrases.dedup();
    phrases
}

/// Yields each word of `text`, with the byte at which it starts.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    let is_in_word = |byte: u8| is_letter(byte) || byte == b'-' || byte == b'_';
    let mut end = 0;

    iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| is_in_word(byte))?;
        let length = bytes[start..].iter().position(|&byte| !is_in_word(byte));
        end = length.map_or(bytes.len(), |length| start + length);
        Some((start, &text[start..end]))
    })
}

/// Returns the short extension that starts at byte `end` of `text`, if there is one.
fn extension_after(text: &str, end: usize) -> Option<&str> {
    const MAX_LENGTH: usize = 5;

    let rest = text[end..].strip_prefix('.')?;
    let letters = rest.bytes().take(MAX_LENGTH + 1);
    let length = letters.take_while(u8::is_ascii_alphanumeric).count();
    (1..=MAX_LENGTH).contains(&length).then(|| &rest[..length])
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}
