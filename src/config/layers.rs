//! Parses the files of a policy as if they stood one after another in a single text.
//!
//! No two values then have the same span, so a value of the merged policy still shows which file
//! and line it is from.

use toml_edit::{Document, Item, Table};

use super::error::{Mistake, span_of};
use super::policy_file::{Place, PolicyFile};
use super::{limits, validate};

/// A `Fault` is a mistake in one of several files.
#[derive(Debug)]
pub(super) struct Fault {
    /// This is the index of the file.
    pub file: usize,
    /// Its span counts from the start of that file.
    pub mistake: Mistake,
}

/// `Layers` are the files of a policy. Each overrides those before it, and there is at least one.
#[derive(Debug)]
pub(super) struct Layers<'f> {
    files: &'f [PolicyFile],
    /// This holds the offset at which each file starts.
    starts: Vec<usize>,
}

impl<'f> Layers<'f> {
    /// Lines up `files`, without parsing them yet.
    pub fn new(files: &'f [PolicyFile]) -> Self {
        let mut starts = Vec::new();
        let mut next = 0;
        for file in files {
            starts.push(next);
            // A mistake may be just past the last byte.
            next += file.text.len() + 1;
        }
        Self { files, starts }
    }

    /// Returns the top-level table of each file.
    pub fn parse(&self) -> Result<Vec<Table>, Fault> {
        let sources: Vec<&str> = self.files.iter().map(|file| &*file.text).collect();
        limits::check_text(&sources).map_err(|mistake| self.fault(&mistake))?;

        let mut tables = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let padded = " ".repeat(self.starts[index]) + source;
            tables.push(parse_toml(&padded).map_err(|mistake| self.fault_in(index, &mistake))?);
        }
        Ok(tables)
    }

    /// Finds the file of a mistake. One that has no span is put down to the last file.
    pub fn fault(&self, mistake: &Mistake) -> Fault {
        self.fault_in(self.file_at(mistake.start().unwrap_or(usize::MAX)), mistake)
    }

    /// Makes the fault for a mistake that is known to be in `file`.
    pub fn fault_in(&self, file: usize, mistake: &Mistake) -> Fault {
        let mistake = mistake.counted_from(self.starts[file]);
        Fault { file, mistake }
    }

    /// Returns a table for looking up the places of many values.
    pub fn line_index(&self) -> LineIndex {
        let mut files = Vec::new();
        for (file, &start) in self.files.iter().zip(&self.starts) {
            let newlines = memchr::memchr_iter(b'\n', file.text.as_bytes()).collect();
            files.push((start, file.clone(), newlines));
        }
        LineIndex(files)
    }

    fn file_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }
}

/// A `LineIndex` holds each file with its start, and with the offsets of its newlines.
#[derive(Debug)]
pub(super) struct LineIndex(Vec<(usize, PolicyFile, Vec<usize>)>);

impl LineIndex {
    /// Returns the line on which `item` starts.
    pub fn place_of(&self, item: &Item) -> Option<Place> {
        let offset = span_of(item)?.start;
        let (start, file, newlines) = self.0.iter().rfind(|(start, ..)| *start <= offset)?;

        Some(Place {
            path: file.path.clone(),
            line: newlines.partition_point(|&newline| newline < offset - start) + 1,
            is_in_submodule: file.submodule.is_some(),
        })
    }
}

fn parse_toml(source: &str) -> Result<Table, Mistake> {
    if let Some(at) = source.find('\0') {
        return Err(Mistake::at(
            Some(at..at),
            "it holds NUL bytes, as UTF-16 with no byte order mark does; save it as UTF-8",
        ));
    }

    let document = Document::parse(source).map_err(|error| {
        let message = format!("this is not valid TOML: {}", error.message());
        Mistake::at(error.span(), message)
    })?;

    // The version comes first, because a newer steward may know keys that this one would refuse.
    validate::min_version(&document)?;
    Ok(document.into_table())
}
