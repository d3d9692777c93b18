//! Gives the JavaScript parser a stack that no source can overflow.

use std::cell::Cell;
use std::thread;

use rayon::ThreadPoolBuilder;

/// The parser recurses once for each bracket, and a file may be nothing but brackets.
const STACK_PER_BYTE: usize = 16 << 10;
const MIN_STACK: usize = 8 << 20;

/// The threads of a pool have room for a source of this length, which few files exceed.
const POOLED_SOURCE_BYTES: usize = 24 << 10;

thread_local! {
    /// This thread's stack has room to parse a source that is shorter than this.
    #[allow(clippy::missing_const_for_thread_local, reason = "the lint misreads this for MinGW")]
    static ROOM: Cell<usize> = const { Cell::new(0) };
}

/// Runs `parse` on a stack that has room for `source`, or returns `None` if the system grants none.
pub fn with_room_for<R: Send>(source: &str, parse: impl FnOnce() -> R + Send) -> Option<R> {
    if source.len() < ROOM.get() {
        return Some(parse());
    }

    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(stack_size(source.len()));
        parser.spawn_scoped(scope, parse).ok()?.join().ok()
    })
}

/// Runs parallel `work` on threads where [`with_room_for`] seldom has to start another.
pub fn in_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    let pool = ThreadPoolBuilder::new()
        .stack_size(stack_size(POOLED_SOURCE_BYTES))
        .start_handler(|_| ROOM.set(POOLED_SOURCE_BYTES))
        .build();

    match pool {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

fn stack_size(source_bytes: usize) -> usize {
    source_bytes
        .saturating_mul(STACK_PER_BYTE)
        .saturating_add(MIN_STACK)
}
