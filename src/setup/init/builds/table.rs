//! This module writes one `[[build]]` table, and the line that tells the user of it.

use super::candidate::{Candidate, Origin};
use crate::config::toml;
use crate::text::printable;

/// An `Obstacle` is why a build is only suggested.
#[derive(Debug)]
pub enum Obstacle {
    /// The command may fail in a sound project. This completes the sentence "It ...".
    Doubt(&'static str),
    /// This is not installed here.
    Missing(String),
}

/// A `Table` is one build, which is written as a comment if it has an obstacle.
#[derive(Debug)]
pub struct Table {
    pub name: String,
    pub candidate: Candidate,
    pub paths: Vec<String>,
    pub obstacle: Option<Obstacle>,
}

impl Table {
    /// Returns the table's text, which starts with a blank line.
    pub fn to_toml(&self) -> String {
        let Candidate { run, dir, .. } = &self.candidate;
        let mut table = String::from("[[build]]\n");
        table += &toml::line("name", &self.name);
        table += &toml::line("run", run);
        if !dir.is_root() {
            table += &toml::line("dir", &*dir.text());
        }
        if !self.paths.is_empty() {
            table += &toml::line("paths", toml::list(&self.paths));
        }

        let Some(reason) = self.reason() else {
            return format!(
                "\n# A push is blocked unless this passes on the pushed tree.\n{table}"
            );
        };
        let mut comment = format!("\n# This build is off, because it {reason}.\n");
        for line in table.lines() {
            comment += &format!("# {line}\n");
        }
        comment
    }

    /// Returns the line of `init`'s summary.
    pub fn describe(&self) -> String {
        let Candidate { run, dir, file, .. } = &self.candidate;

        // Python's command is too long to show.
        let mut what = match self.candidate.origin {
            Origin::Syntax => "a syntax check of the changed Python files".to_owned(),
            _ => format!("`{}`", printable(run)),
        };
        if !dir.is_root() {
            what += &format!(" in {}", printable(&dir.text()));
        }

        let file = printable(&file.text());
        match self.reason() {
            None => format!("build: {what}, from {file}"),
            Some(reason) => format!("build: {what} is left as a comment, because it {reason}"),
        }
    }

    fn reason(&self) -> Option<String> {
        Some(match self.obstacle.as_ref()? {
            Obstacle::Doubt(doubt) => (*doubt).to_owned(),
            Obstacle::Missing(what) => format!("needs {} to be installed", printable(what)),
        })
    }
}
