//! Keeps the end of what a command prints.

use std::collections::VecDeque;
use std::io::{PipeReader, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// Only this many bytes are kept, from the end of a command's output.
const MAX_KEPT_OUTPUT: usize = 256 * 1024;

const READ_CHUNK_SIZE: usize = 16 * 1024;

/// The last of a command's output gets this long to arrive after the command has ended.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

/// An `OutputTail` reads a pipe on another thread, and keeps the last of what comes through.
pub struct OutputTail {
    kept: Arc<Mutex<VecDeque<u8>>>,
    /// This disconnects when the pipe has been read to its end.
    drained: Receiver<()>,
}

impl OutputTail {
    /// Starts to read from `reader`.
    pub fn start(mut reader: PipeReader) -> Self {
        let kept = Arc::new(Mutex::new(VecDeque::new()));
        let (reading, drained) = mpsc::channel();

        let shared = Arc::clone(&kept);
        thread::spawn(move || {
            let mut chunk = [0; READ_CHUNK_SIZE];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let mut kept = shared.lock().expect("no panic holds the lock");
                kept.extend(&chunk[..length]);
                let surplus = kept.len().saturating_sub(MAX_KEPT_OUTPUT);
                kept.drain(..surplus);
            }
            drop(reading);
        });
        Self { kept, drained }
    }

    /// Returns what was kept, once the command has ended.
    pub fn finish(self) -> Vec<u8> {
        // A daemon that left the group may hold the pipe open for ever.
        let _ = self.drained.recv_timeout(DRAIN_TIMEOUT);

        let kept = self.kept.lock().expect("no panic holds the lock");
        without_cut_line(kept.iter().copied().collect())
    }
}

/// Drops the first line of an output that was cut to size.
///
/// The cut may have split a secret, and half of one would escape redaction.
fn without_cut_line(mut output: Vec<u8>) -> Vec<u8> {
    if output.len() == MAX_KEPT_OUTPUT {
        let start = match memchr::memchr(b'\n', &output) {
            Some(newline) => newline + 1,
            None => MAX_KEPT_OUTPUT / 2,
        };
        output.drain(..start);
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_that_was_not_cut_is_kept_whole() {
        assert_eq!(without_cut_line(b"one\ntwo".to_vec()), b"one\ntwo");
    }

    #[test]
    fn output_that_was_cut_loses_its_first_line_or_else_its_first_half() {
        let mut output = vec![b'x'; MAX_KEPT_OUTPUT];
        assert_eq!(without_cut_line(output.clone()).len(), MAX_KEPT_OUTPUT / 2);

        output[9] = b'\n';
        assert_eq!(without_cut_line(output).len(), MAX_KEPT_OUTPUT - 10);
    }
}
