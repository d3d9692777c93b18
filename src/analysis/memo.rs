//! A memo is a cache of results that threads share.

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use foldhash::HashMap;

/// A `Memo` holds results that are computed on first use.
///
/// The lock is not held during a computation, so two threads may both do the work. Both then get
/// the result of whichever finished first.
pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Clone, V: Clone> Memo<K, V> {
    /// Returns the value for `key`, and calls `compute` if there is none. An error is not kept.
    pub fn get(&self, key: &K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.lock().get(key) {
            return Ok(value.clone());
        }
        let value = compute()?;
        Ok(self.store(key, value))
    }

    /// Works like [`Self::get`], for a computation that cannot fail.
    pub fn get_or_init(&self, key: &K, compute: impl FnOnce() -> V) -> V {
        if let Some(value) = self.lock().get(key) {
            return value.clone();
        }
        self.store(key, compute())
    }

    /// Stores `value` unless another thread got there first, and returns the one that is stored.
    fn store(&self, key: &K, value: V) -> V {
        self.lock().entry(key.clone()).or_insert(value).clone()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<K, V>> {
        self.0.lock().expect("no panic holds the lock")
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn a_value_is_computed_once_for_each_key() {
        let memo = Memo::default();

        assert_eq!(memo.get_or_init(&"a", || 1), 1);
        assert_eq!(memo.get_or_init(&"a", || 2), 1);
        assert_eq!(memo.get(&"b", || Ok(3)).unwrap(), 3);
    }

    #[test]
    fn a_failed_computation_is_tried_again() {
        let memo = Memo::default();

        assert!(memo.get(&(), || bail!("not yet")).is_err());
        assert_eq!(memo.get(&(), || Ok(1)).unwrap(), 1);
    }

    #[test]
    fn a_computation_may_use_the_memo_and_the_first_result_wins() {
        let memo = Memo::default();

        let value = memo.get_or_init(&(), || memo.get_or_init(&(), || 1) + 1);

        assert_eq!(value, 1);
    }
}
