//! This module finds the files, and the regions of files, that a program writes.
//!
//! | Evidence | Module |
//! |---|---|
//! | A header, a footer, a key or a pair of markers in the file itself | [`marks`] |
//! | A script of the repository that writes the file, or holds its markers | [`scripts`] |
//! | `linguist-generated` in `.gitattributes`, a folder called `generated`, or a template beside the file | This one |

mod marks;
mod notices;
mod scripts;
mod wording;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::conventions;
use super::markdown::MarkdownPage;
use super::memo::Memo;
use super::tree::Tree;
use crate::fs::path::RepoPath;
use crate::git::attribute_in;
use marks::Mark;
use scripts::Scripts;

/// A file with one of these extensions is rendered into its namesake.
const TEMPLATE_EXTENSIONS: [&str; 9] = [
    "j2", "jinja", "tpl", "tmpl", "gotmpl", "hbs", "in", "Rmd", "qmd",
];

/// A `Generated` says that a program writes some text, and which program if that is known.
#[derive(Clone, Debug)]
pub struct Generated {
    /// This says whether the program writes all of the file, and not only a region.
    pub is_whole_file: bool,
    /// This is a script, a tool or a task such as `make docs`. It is safe to paste into a shell.
    pub generator: Option<String>,
}

/// A `Search` says how far to look for a generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Search {
    /// The repository's scripts are read only for a file that has some mark.
    Quick,
    /// They are read for any file.
    Thorough,
}

/// `Generators` answers for the files of one tree, and reads each of them once.
pub struct Generators<'r> {
    tree: Arc<Tree<'r>>,
    scripts: Memo<(), Arc<Scripts>>,
    parts: Memo<(RepoPath, Search), Arc<[GeneratedPart]>>,
}

/// A `GeneratedPart` is a run of generated lines, which are counted from 1.
struct GeneratedPart {
    lines: Range<usize>,
    generated: Generated,
}

impl<'r> Generators<'r> {
    /// Prepares to answer for `tree`. Nothing is read yet.
    pub fn new(tree: Arc<Tree<'r>>) -> Self {
        Self {
            tree,
            scripts: Memo::default(),
            parts: Memo::default(),
        }
    }

    /// Returns what generates this `line` of the file at `path`, if anything does.
    pub fn of_line(
        &self,
        path: &RepoPath,
        line: usize,
        search: Search,
    ) -> Result<Option<Generated>> {
        let key = (path.clone(), search);
        let parts = self.parts.get(&key, || self.find_parts(path, search))?;

        let part = parts.iter().find(|part| part.lines.contains(&line));
        Ok(part.map(|part| part.generated.clone()))
    }

    /// Returns what generates the symbolic link at `path`, if anything does.
    pub fn of_link(&self, path: &RepoPath) -> Result<Option<Generated>> {
        let generator = self.scripts()?.maker_of_link(path);
        if generator.is_none() && !self.is_generated_path(path)? {
            return Ok(None);
        }
        Ok(Some(Generated {
            is_whole_file: true,
            generator,
        }))
    }

    fn find_parts(&self, path: &RepoPath, search: Search) -> Result<Arc<[GeneratedPart]>> {
        let Some(file) = self.tree.file(path)? else {
            return Ok(Arc::default());
        };
        let page = if conventions::is_markdown(path) {
            self.tree.page(file.blob)?
        } else {
            let text = self.tree.text(file.blob)?.unwrap_or_default();
            Arc::new(MarkdownPage::plain(text))
        };

        let mut parts = Vec::new();
        let mut has_regions = false;
        let mut header = None;
        for mark in marks::find(path, &page) {
            if mark.region.is_none() {
                header = header.or(Some(mark));
            } else if let Some(part) = self.region(path, &page, &mark, search)? {
                has_regions = true;
                parts.push(part);
            }
        }

        // A script that fills a region names the file and writes it, but leaves the rest alone.
        let search = if has_regions { Search::Quick } else { search };
        if let Some(generated) = self.whole_file(path, &page, header.as_ref(), search)? {
            let lines = 0..usize::MAX;
            parts.push(GeneratedPart { lines, generated });
        }
        Ok(parts.into())
    }

    /// Returns the region that `mark` encloses, if the mark or a script shows it to be generated.
    fn region(
        &self,
        path: &RepoPath,
        page: &MarkdownPage,
        mark: &Mark,
        search: Search,
    ) -> Result<Option<GeneratedPart>> {
        let Some(span) = &mark.region else {
            return Ok(None);
        };
        if !mark.is_explicit && search == Search::Quick {
            return Ok(None);
        }

        let mut generator = self.generator_named_by(path, mark)?;
        if generator.is_none() {
            generator = self.scripts()?.holder_of_marker(path, &mark.marker);
        }
        if generator.is_none() && !mark.is_explicit {
            return Ok(None);
        }

        Ok(Some(GeneratedPart {
            lines: page.line_number(span.start)..page.line_number(span.end) + 1,
            generated: Generated {
                is_whole_file: false,
                generator,
            },
        }))
    }

    fn whole_file(
        &self,
        path: &RepoPath,
        page: &MarkdownPage,
        header: Option<&Mark>,
        search: Search,
    ) -> Result<Option<Generated>> {
        let is_marked =
            header.is_some() || self.is_generated_path(path)? || self.has_template(path, page)?;
        if !is_marked && search == Search::Quick {
            return Ok(None);
        }

        let mut generator = match header {
            Some(header) => self.generator_named_by(path, header)?,
            None => None,
        };
        if generator.is_none() {
            generator = self.scripts()?.writer_of(path, page);
        }

        if generator.is_none() && !is_marked {
            return Ok(None);
        }
        Ok(Some(Generated {
            is_whole_file: true,
            generator,
        }))
    }

    /// Returns the generator that `mark`, in the file at `path`, names.
    fn generator_named_by(&self, path: &RepoPath, mark: &Mark) -> Result<Option<String>> {
        for script in wording::scripts_in(&mark.words) {
            for folder in [RepoPath::default(), path.parent()] {
                if let Some(file) = self.tree.file(&folder.join(script.as_bytes()))? {
                    return Ok(Some(scripts::as_word(&file.path)));
                }
            }
        }
        Ok(wording::generator_in(&mark.words))
    }

    /// Returns whether a template such as `README.md.j2` is beside `page`, and has its first line.
    fn has_template(&self, path: &RepoPath, page: &MarkdownPage) -> Result<bool> {
        if !conventions::is_markdown(path) {
            return Ok(false);
        }
        let Some(first_line) = scripts::opening_lines(page).next() else {
            return Ok(false);
        };

        for name in [path.name().into_owned(), path.stem()] {
            for extension in TEMPLATE_EXTENSIONS {
                let template = path.parent().join(format!("{name}.{extension}").as_bytes());
                if template != *path
                    && let Some(text) = self.tree.text_at(&template)?
                    && text.contains(first_line)
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn is_generated_path(&self, path: &RepoPath) -> Result<bool> {
        let mut folders = vec![RepoPath::default()];
        folders.extend(path.folders().map(RepoPath::new));

        // The nearest file that speaks of the path decides.
        for folder in folders.iter().rev() {
            if let Some(text) = self.tree.text_at(&folder.join(b".gitattributes"))?
                && let Some(inside) = path.strip_folder(folder)
                && let Some(is_on) = attribute_in(&text, &inside, "linguist-generated")
            {
                return Ok(is_on);
            }
        }

        let is_called_generated =
            |folder: &RepoPath| conventions::slug(&folder.name()) == "generated";
        Ok(folders.iter().any(is_called_generated) || path.lower_name().contains(".generated."))
    }

    fn scripts(&self) -> Result<Arc<Scripts>> {
        self.scripts
            .get(&(), || Scripts::read(&self.tree).map(Arc::new))
    }
}
