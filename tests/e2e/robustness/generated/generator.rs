//! Makes the random choices from which the tests build their input.

use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::support::{as_saved, tokens};

/// A `Generator` makes the same choices for the same seed.
#[derive(Debug)]
pub struct Generator(Rng);

impl Generator {
    /// Starts from the seed of this test run.
    pub fn new() -> Self {
        Self(Rng::with_seed(tokens::seed()))
    }

    /// Returns a number within `range`.
    pub fn number(&mut self, range: RangeInclusive<usize>) -> usize {
        self.0.usize(range)
    }

    /// Returns true once in `times` calls, on average.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.0.usize(..times) == 0
    }

    /// Returns one of `choices`. A choice that is listed twice is twice as likely.
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())].clone()
    }

    /// Returns from one to `most` of `choices`, which may repeat.
    pub fn several<T: Clone>(&mut self, choices: &[T], most: usize) -> Vec<T> {
        let count = self.number(1..=most);
        (0..count).map(|_| self.pick(choices)).collect()
    }

    /// Puts `items` in any order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }

    /// Returns one of the ways in which a file is saved.
    pub fn encoding(&mut self) -> Encoding {
        Encoding(self.number(0..=as_saved("").len()))
    }

    /// Returns `text` in any encoding.
    pub fn encode(&mut self, text: &str) -> Vec<u8> {
        self.encoding().encode(text)
    }
}

/// An `Encoding` is an index into the ways of [`as_saved`]. One past the end means plain UTF-8.
#[derive(Debug, Clone, Copy)]
pub struct Encoding(usize);

impl Encoding {
    /// Returns the bytes of a file that holds `text`.
    pub fn encode(self, text: &str) -> Vec<u8> {
        match as_saved(text).into_iter().nth(self.0) {
            Some((_, bytes)) => bytes,
            None => text.into(),
        }
    }
}
