//! A phrase is a number together with the noun that it counts.

use std::ops::Range;

use crate::analysis::conventions::WORDS;
use crate::analysis::inventory::InventoryKind;

/// This is the label of the skills that a repository holds, where others are sold.
pub const FREE: &str = "free";

/// A `Wording` says how clearly the words around a number make it a total. The weakest is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wording {
    /// It may be a subset, as in "12 marketing skills" or "12 skills for testing".
    Doubtful,
    /// It is inside a sentence, as in "a kit with 12 skills".
    Plain,
    /// It opens a clause, or it comes with "all" or "total".
    Prominent,
    /// It is a badge, a marker, or a sentence such as "This plugin has 12 skills".
    Explicit,
}

/// A `Tier` is one of the two halves of a project that sells some of its skills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tier {
    /// Anyone may have these.
    Free,
    /// These are sold.
    Paid,
}

/// A `Phrase` is a number in a line, with what the line says that it counts.
#[derive(Clone)]
pub struct Phrase {
    /// This is the number that it states.
    pub number: usize,
    /// This is where the number is written in the line.
    pub digits: Range<usize>,
    /// This is what is counted, in the singular.
    pub noun: String,
    /// These words may say which ones are counted: those before the noun, a row's label, and "are
    /// free".
    pub labels: Vec<String>,
    /// These modifiers make it a subset, as "marketing" does in "12 marketing skills".
    pub narrowed_by: Vec<String>,
    /// This says whether any larger number would do too, as in "12+ skills".
    pub is_lower_bound: bool,
    /// This says whether the number is written as a word.
    pub is_spelled: bool,
    /// This says how clearly the number is a total.
    pub wording: Wording,
    /// This says whether it is a claim only if a `[[count]]` has its label, as "3 additional
    /// skills" is.
    pub needs_declaration: bool,
}

impl Phrase {
    /// Makes a phrase of an exact number in digits, with no labels.
    pub fn new(number: usize, digits: Range<usize>, noun: String, wording: Wording) -> Self {
        Self {
            number,
            digits,
            noun,
            labels: Vec::new(),
            narrowed_by: Vec::new(),
            is_lower_bound: false,
            is_spelled: false,
            wording,
            needs_declaration: false,
        }
    }

    /// Sets the labels. Any label that is no filler narrows the phrase, and so makes it doubtful.
    pub fn with_labels(mut self, labels: Vec<String>) -> Self {
        self.narrowed_by = labels
            .iter()
            .filter(|word| !WORDS.counts.fillers.has(word))
            .cloned()
            .collect();
        if self.is_narrowed() {
            self.wording = Wording::Doubtful;
        }
        self.labels = labels;
        self
    }

    /// Returns whether it counts components of `kind`.
    pub fn counts(&self, kind: InventoryKind) -> bool {
        self.noun == kind.singular()
    }

    /// Returns whether a modifier makes it a subset.
    pub fn is_narrowed(&self) -> bool {
        !self.narrowed_by.is_empty()
    }

    /// Returns whether it counts the free ones.
    pub fn has_free_label(&self) -> bool {
        self.labels.iter().any(|label| label == FREE)
    }

    /// Returns the tier that its labels name, if they name one.
    pub fn tier(&self) -> Option<Tier> {
        if self.has_free_label() {
            return Some(Tier::Free);
        }
        self.has_paid_label().then_some(Tier::Paid)
    }

    /// Returns whether it counts the paid ones, as "44 Pro skills" does.
    pub fn has_paid_label(&self) -> bool {
        self.labels.iter().any(|label| WORDS.counts.paid.has(label))
    }
}
