//! Finds the names that a page mentions.

use std::collections::HashSet;

use anyhow::Result;

use super::code_lines::CodeLine;
use super::command_lines::{self, commands_in, flag_in, is_entry_of_help, is_plain_name};
use super::components::without_namespace;
use super::name::{Evidence, Name, NameKind, is_compound, is_upper_snake_case};
use super::programs::Programs;
use super::word_search::{has_word, is_identifier_character, offset_in, words_of};
use crate::analysis::conventions::WORDS;
use crate::analysis::file_kind::is_programming_language;
use crate::analysis::markdown::{Fence, MarkdownPage};
use crate::analysis::staleness;
use crate::fs::path::RepoPath;
use crate::text::MAX_LINE_LENGTH;

/// A shorter symbol is too likely to be somebody else's too.
const MIN_SYMBOL_LENGTH: usize = 5;

/// A longer word is data, such as a hash.
const MAX_NAME_LENGTH: usize = 80;

/// No more of the code on a flag's line is read to learn whose flag it is.
const MAX_CODE_ON_LINE: usize = 20;

/// A block in one of these languages shows settings.
const SETTINGS_LANGUAGES: [&str; 7] = ["toml", "yaml", "yml", "json", "jsonc", "ini", "gitconfig"];

/// What follows one of these words is a route or a folder.
#[rustfmt::skip]
const PATH_TAKERS: [&str; 12] = [
    "GET", "POST", "PUT", "PATCH", "DELETE", "cd", "ls", "mkdir", "route", "endpoint", "at", "under",
];

/// A `NameMention` is a place where a page has a name.
pub struct NameMention {
    pub name: Name,
    /// This is where the name's text starts in the page.
    pub offset: usize,
    /// The mention is of this project's name only if the code declared it at least so firmly.
    pub evidence: Evidence,
}

/// Returns the mentions in `page`, the file at `path`, in the page's order.
pub fn find(
    path: &RepoPath,
    page: &MarkdownPage,
    programs: &Programs<'_, '_>,
) -> Result<Vec<NameMention>> {
    let mut reader = Reader {
        page,
        programs,
        folder: (!has_word(&page.text, "cd")).then(|| path.parent()),
        mentions: Vec::new(),
        own_names: HashSet::new(),
        own_functions: HashSet::new(),
    };

    for span in &page.code {
        reader.read_inline_code(page.text[span.clone()].trim_matches(['`', ' ']))?;
    }
    for heading in &page.headings {
        for code in page.text[heading.span.clone()]
            .split('`')
            .skip(1)
            .step_by(2)
        {
            reader.read_inline_code(code)?;
        }
    }
    for fence in &page.fences {
        // The samples of code in a skill that ships are about its readers' projects.
        if fence.holds_commands() || !staleness::is_for_other_projects(path) {
            reader.read_block(fence)?;
        }
    }
    reader.read_slash_commands();
    reader.read_marked_prose();

    let Reader {
        mut mentions,
        own_names,
        own_functions,
        ..
    } = reader;
    mentions.retain(|mention| {
        let name = &mention.name;
        let is_in_sample = page.fence_at(mention.offset).is_some();
        let is_own = name.kind == NameKind::Symbol
            && (own_names.contains(&*name.text)
                || (is_in_sample && own_functions.contains(&*name.text)));
        !is_own && page.line_span(mention.offset).len() <= MAX_LINE_LENGTH
    });
    mentions.sort_by_key(|mention| mention.offset);
    Ok(mentions)
}

/// A `Reader` collects the mentions of one page. Each text that it is given is a slice of the page.
struct Reader<'p, 'a, 'r> {
    page: &'p MarkdownPage,
    programs: &'p Programs<'a, 'r>,
    /// The reader runs the page's commands in this folder, unless the page goes into others.
    folder: Option<RepoPath>,
    mentions: Vec<NameMention>,
    /// The page's own samples make up these variables.
    own_names: HashSet<&'p str>,
    /// Its samples define these. Its prose may still mean the project's own, of which they show a copy.
    own_functions: HashSet<&'p str>,
}

impl<'p> Reader<'p, '_, '_> {
    fn add(&mut self, kind: NameKind, text: &str, evidence: Evidence) {
        let is_too_short = kind == NameKind::Symbol && text.len() < MIN_SYMBOL_LENGTH;
        if is_too_short || text.len() > MAX_NAME_LENGTH || is_shared_variable(text) {
            return;
        }
        self.mentions.push(NameMention {
            name: Name::new(kind, text),
            offset: offset_in(&self.page.text, text),
            evidence,
        });
    }

    fn read_inline_code(&mut self, code: &'p str) -> Result<()> {
        if code.starts_with('-') {
            if !self.is_beside_other_program(code)? {
                self.read_flags(code);
            }
            return Ok(());
        }

        // A name that stands alone is what the sentence is about.
        if is_plain_name(code) && !code.starts_with(char::is_numeric) {
            if is_compound(code) {
                self.add(NameKind::Component, code, Evidence::Definition);
                self.add(NameKind::Symbol, code, Evidence::Setting);
            } else if self.is_called_component(code) {
                self.add(NameKind::Component, code, Evidence::Definition);
            } else if code.starts_with(char::is_uppercase) {
                self.add(NameKind::Symbol, code, Evidence::Definition);
            }
            return Ok(());
        }

        self.read_command(code)?;
        for (offset, word) in words_of(code) {
            let line = CodeLine::around(code, offset, word);
            let is_called = line.after.starts_with('(');
            if !is_use_of_name(&line) || !(is_called || is_compound(word)) {
                continue;
            }

            // So is the key in `log.max_lines = 5`, and the function in `load_all(a)`.
            let is_subject = !line.before.contains([' ', '(', '"', '{']) && is_compound(word);
            let evidence = if is_subject {
                Evidence::Setting
            } else {
                Evidence::Definition
            };
            self.add(NameKind::Symbol, word, evidence);
        }
        Ok(())
    }

    /// Returns true for "the `deploy` skill".
    fn is_called_component(&self, code: &str) -> bool {
        let after = &self.page.text[offset_in(&self.page.text, code) + code.len()..];
        ["` skill", "` agent", "` subagent"]
            .iter()
            .any(|noun| after.starts_with(noun))
    }

    /// Returns whether the line of `code` has a command, such as `git push`, of another program.
    fn is_beside_other_program(&self, code: &str) -> Result<bool> {
        let line = self.page.line(offset_in(&self.page.text, code));
        for other in line.split('`').skip(1).step_by(2).take(MAX_CODE_ON_LINE) {
            if let Some((program, _)) = other.split_once(' ')
                && is_plain_name(program)
                && !self.programs.has(program)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads flags that stand by themselves, as in `-w, --watch <dir>`.
    fn read_flags(&mut self, text: &'p str) {
        for flag in text.split_whitespace().filter_map(flag_in) {
            self.add(NameKind::Flag, flag, Evidence::Definition);
        }
    }

    fn read_block(&mut self, fence: &Fence) -> Result<()> {
        let page = self.page;
        let is_code = is_programming_language(&fence.language);
        if fence.holds_commands() {
            for command in commands_in(&page.text[fence.span.clone()]) {
                self.read_command(command)?;
            }
        }

        let is_settings = SETTINGS_LANGUAGES.contains(&&*fence.language);

        for (_, text) in page.lines_in(&fence.span) {
            if is_settings && text.trim_start_matches([' ', '-']).starts_with("run: ") {
                self.read_command(text)?;
            }
            if is_entry_of_help(text) {
                self.read_flags(text.trim_start().split("  ").next().unwrap_or_default());
            }

            for (offset, word) in words_of(text).filter(|(_, word)| is_compound(word)) {
                let line = CodeLine::around(text, offset, word);
                if !is_settings && makes_up_variable(&line) {
                    self.own_names.insert(word);
                    continue;
                }

                if line.defines_function_or_type() {
                    self.own_functions.insert(word);
                }
                let is_text = is_code && line.is_whole_string() && !is_upper_snake_case(word);
                if is_text || !is_use_of_name(&line) {
                    continue;
                }

                // Commands and output have other programs' words, but few of their calls.
                if is_settings && is_key(&line) {
                    self.add(NameKind::Symbol, word, Evidence::Setting);
                } else if is_code || is_upper_snake_case(word) || line.after.starts_with("()") {
                    self.add(NameKind::Symbol, word, Evidence::Definition);
                }
            }
        }
        Ok(())
    }

    fn read_command(&mut self, line: &'p str) -> Result<()> {
        let programs = self.programs;
        for (kind, text) in command_lines::names_in(line, |word| programs.has(word))? {
            self.add(kind, text, Evidence::Definition);

            // The mention above is stale if no file has the task. It also is if only another package
            // has it, unless an option selects that package.
            let lead = &line[..offset_in(line, text)];
            if matches!(kind, NameKind::Task(_))
                && !lead.contains(" -")
                && !lead.contains("workspace")
                && let Some(folder) = &self.folder
            {
                self.mentions.push(NameMention {
                    name: Name::new(kind, text).run_in(folder),
                    offset: offset_in(&self.page.text, text),
                    evidence: Evidence::Definition,
                });
            }
        }
        Ok(())
    }

    /// Reads `/plan` and `/kit:plan`, wherever they stand.
    fn read_slash_commands(&mut self) {
        let text: &'p str = &self.page.text;
        for (slash, _) in text.match_indices('/') {
            if !self.may_start_slash_command(slash) {
                continue;
            }

            let rest = &text[slash + 1..];
            let end = rest.find(|c| !is_identifier_character(c) && !"-:/.".contains(c));
            let word = rest[..end.unwrap_or(rest.len())].trim_end_matches(['.', ':']);
            if word.split([':', '.']).all(is_plain_name) {
                self.add(
                    NameKind::Component,
                    without_namespace(word),
                    Evidence::Definition,
                );
            }
        }
    }

    /// Returns false for the slash in `a/b`, `GET /status`, `cd /tmp` and `href="/docs"`.
    fn may_start_slash_command(&self, slash: usize) -> bool {
        let page = self.page;
        let lead = &page.text[..slash];
        let starts_word =
            lead.is_empty() || lead.ends_with(|c: char| c.is_whitespace() || "`\"'*(".contains(c));
        if !starts_word || ["](", "=\"", "='"].iter().any(|end| lead.ends_with(end)) {
            return false;
        }

        let previous_word = lead
            .trim_end_matches([' ', '`'])
            .rsplit(|c: char| !c.is_alphabetic())
            .next();
        !previous_word.is_some_and(|word| PATH_TAKERS.contains(&word))
    }

    /// Reads the names in prose that cannot be words: `$SHOP_HOME`, and `loadAll` in bold type.
    fn read_marked_prose(&mut self) {
        let page = self.page;
        let marks = page
            .text
            .match_indices('$')
            .chain(page.text.match_indices("**"));
        for (at, mark) in marks {
            let rest = page.text[at + mark.len()..].trim_start_matches('{');
            let end = rest.find(|c| !is_identifier_character(c));
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()));

            let is_name = match mark {
                "$" => is_upper_snake_case(word),
                _ => after.starts_with("**") && is_compound(word),
            };
            if is_name && page.code_at(at).is_none() && page.fence_at(at).is_none() {
                self.add(NameKind::Symbol, word, Evidence::Definition);
            }
        }
    }
}

/// Returns true for `GIT_ASKPASS` and `ACME_API_KEY`, which still work when a project stops naming
/// them, because the tools and libraries that it uses read them.
fn is_shared_variable(word: &str) -> bool {
    let owner = word.split('_').next().unwrap_or_default().to_lowercase();
    is_upper_snake_case(word) && (WORDS.variable_owners.has(&owner) || word.ends_with("API_KEY"))
}

/// Returns false for a placeholder, and for a name that the sample itself defines.
fn is_use_of_name(line: &CodeLine<'_>) -> bool {
    let is_placeholder = line.before.ends_with('<') && is_upper_snake_case(line.word);
    !is_placeholder && !is_part_of_path(line) && !line.defines_function_or_type()
}

/// Returns true for a part of a path, a file's name or a flag, which are other kinds of mention.
fn is_part_of_path(line: &CodeLine<'_>) -> bool {
    let extension = line
        .after
        .strip_prefix('.')
        .and_then(|rest| words_of(rest).next());
    let has_extension = extension.is_some_and(|(at, word)| {
        at == 0 && word.len() <= 4 && !line.after[word.len() + 1..].starts_with('(')
    });
    has_extension || line.before.ends_with(['/', '-', '\\', '@']) || line.after.starts_with('/')
}

/// Returns true for the key in `max_lines = 5`, `- max_lines: 5` and `"max_lines": 5`.
fn is_key(line: &CodeLine<'_>) -> bool {
    let is_first = line.before.trim_matches([' ', '\t', '-', '"']).is_empty();
    let rest = line.after.trim_start_matches(['"', ' ']);
    is_first && rest.starts_with([':', '='])
}

/// Returns whether a sample gives the word a value, as a variable of its own.
fn makes_up_variable(line: &CodeLine<'_>) -> bool {
    let lead = line.before.trim();
    let is_bound = matches!(lead, "const" | "let" | "let mut" | "var" | "local");
    let is_assigned =
        lead.is_empty() && (line.after.starts_with(" = ") || line.after.starts_with(" := "));
    let is_computed = lead.is_empty()
        && ["=$", "=\"$"]
            .iter()
            .any(|start| line.after.starts_with(start));
    is_bound || is_computed || is_assigned
}
