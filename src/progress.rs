//! A line on the terminal while slow work runs.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::text;

/// Work that ends sooner than this never draws anything.
const PATIENCE: Duration = Duration::from_millis(250);

/// Clears its line when dropped.
pub struct Progress(Option<Drawn>);

struct Drawn {
    bar: ProgressBar,
    stop: Sender<()>,
    painter: JoinHandle<()>,
}

impl Progress {
    pub fn start(label: &str, total: Option<usize>) -> Self {
        if !std::io::stderr().is_terminal() {
            return Self(None);
        }
        let layout = match total {
            Some(_) => "{spinner} {pos}/{len} {wide_msg}",
            None => "{spinner} {elapsed} {wide_msg}",
        };
        let bar =
            ProgressBar::with_draw_target(total.map(|n| n as u64), ProgressDrawTarget::hidden())
                .with_style(ProgressStyle::with_template(layout).expect("the layout is valid"))
                .with_message(text::printable(label));
        let (stop, stopped) = mpsc::channel();
        let painted = bar.clone();
        let painter = thread::spawn(move || {
            let waits = |time| stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if waits(PATIENCE) {
                painted.set_draw_target(ProgressDrawTarget::stderr());
                while waits(Duration::from_millis(100)) {
                    painted.tick();
                }
                painted.finish_and_clear();
            }
        });
        Self(Some(Drawn { bar, stop, painter }))
    }

    pub fn advance(&self) {
        if let Some(drawn) = &self.0 {
            drawn.bar.inc(1);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(Drawn { stop, painter, .. }) = self.0.take() {
            drop(stop);
            let _ = painter.join();
        }
    }
}
