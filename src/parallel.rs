//! Work spread over all cores, when there is enough of it.

use rayon::prelude::*;

/// Below this, starting the threads costs more than they save.
const WORTH_THREADS: usize = 24;

pub fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync + Send,
) -> Vec<R> {
    if items.len() < WORTH_THREADS {
        items.iter().map(work).collect()
    } else {
        // Short batches keep every core busy when a few items are far larger than the rest.
        items.par_iter().with_max_len(64).map(work).collect()
    }
}

pub fn try_map<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> anyhow::Result<R> + Sync + Send,
) -> anyhow::Result<Vec<R>> {
    map(items, work).into_iter().collect()
}

/// A few long jobs, each on a thread of its own.
pub fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|threads| {
        let jobs: Vec<_> = items
            .iter()
            .map(|item| threads.spawn(|| work(item)))
            .collect();
        jobs.into_iter()
            .map(|job| {
                job.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    })
}
