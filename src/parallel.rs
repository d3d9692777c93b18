//! Spreads work over all cores, when there is enough of it. Results keep the order of their items.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, panic, thread};

use anyhow::Result;
use rayon::prelude::*;

/// For fewer items than this, starting the threads costs more than they save.
const MIN_PARALLEL_ITEMS: usize = 24;

/// Short batches keep every core busy when a few items are far larger than the rest.
const MAX_BATCH_LENGTH: usize = 64;

/// Applies `work` to each of `items`.
pub fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync + Send,
) -> Vec<R> {
    if items.len() < MIN_PARALLEL_ITEMS {
        return items.iter().map(work).collect();
    }
    items
        .par_iter()
        .with_max_len(MAX_BATCH_LENGTH)
        .map(work)
        .collect()
}

/// Works like [`map`], but returns the error of the first item that fails.
///
/// Every item is worked on, so the error does not depend on which thread was faster.
pub fn try_map<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<R> + Sync + Send,
) -> Result<Vec<R>> {
    map(items, work).into_iter().collect()
}

/// Applies `work` to each of `items` on a thread of its own, which suits a few long jobs.
pub fn map_on_own_threads<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    thread::scope(|threads| {
        let mut jobs = Vec::with_capacity(items.len());
        for item in items {
            jobs.push(threads.spawn(|| work(item)));
        }

        let mut results = Vec::with_capacity(jobs.len());
        for job in jobs {
            match job.join() {
                Ok(result) => results.push(result),
                Err(payload) => panic::resume_unwind(payload),
            }
        }
        results
    })
}

/// Works like [`map_on_own_threads`], but with at most `limit` items under way at once.
pub fn map_on_limited_threads<T: Sync, R: Send>(
    items: &[T],
    limit: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turn = || {
        let index = next.fetch_add(1, Ordering::SeqCst);
        Some((index, work(items.get(index)?)))
    };

    let workers = vec![(); limit.min(items.len())];
    let per_worker =
        map_on_own_threads(&workers, |()| iter::from_fn(take_turn).collect::<Vec<_>>());
    let in_order: BTreeMap<usize, R> = per_worker.into_iter().flatten().collect();
    in_order.into_values().collect()
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;

    #[test]
    fn results_keep_their_order_with_threads_or_without() {
        for length in [0, MIN_PARALLEL_ITEMS - 1, 10 * MAX_BATCH_LENGTH] {
            let items: Vec<usize> = (0..length).collect();
            assert_eq!(map(&items, |&item| item), items);
        }
        assert_eq!(map_on_own_threads(&[1, 2, 3], |item| item * 2), [2, 4, 6]);
        assert_eq!(
            map_on_limited_threads(&[1, 2, 3], 2, |item| item * 2),
            [2, 4, 6]
        );
    }

    #[test]
    fn the_earliest_item_that_fails_gives_the_error() {
        let items: Vec<usize> = (0..500).collect();

        let result = try_map(&items, |&item| {
            ensure!(item < 100, "item {item}");
            Ok(())
        });

        assert_eq!(result.unwrap_err().to_string(), "item 100");
    }
}
