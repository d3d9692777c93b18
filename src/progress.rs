//! Shows a line on the terminal while slow work runs.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::text;

/// Work that ends sooner than this never draws anything.
const DRAW_DELAY: Duration = Duration::from_millis(250);

const TICK_INTERVAL: Duration = Duration::from_millis(100);

/// A `Progress` is a line on standard error, which is cleared when the value is dropped.
#[derive(Debug)]
pub struct Progress {
    /// This is `None` when standard error is not a terminal.
    spinner: Option<Spinner>,
}

#[derive(Debug)]
struct Spinner {
    bar: ProgressBar,
    /// Dropping this tells the painter to stop.
    stop: Sender<()>,
    painter: JoinHandle<()>,
}

impl Progress {
    /// Starts a line that counts up to `total`, or that shows the elapsed time if there is none.
    pub fn start(label: &str, total: Option<usize>) -> Self {
        if !io::stderr().is_terminal() {
            return Self { spinner: None };
        }

        let bar = hidden_bar(label, total);
        let painted_bar = bar.clone();
        let (stop, stopped) = mpsc::channel();
        let painter = thread::spawn(move || paint(&painted_bar, &stopped));
        Self {
            spinner: Some(Spinner { bar, stop, painter }),
        }
    }

    /// Counts one more item as done.
    pub fn advance(&self) {
        if let Some(spinner) = &self.spinner {
            spinner.bar.inc(1);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(spinner) = self.spinner.take() {
            drop(spinner.stop);
            // The line must be gone before the caller prints anything.
            let _ = spinner.painter.join();
        }
    }
}

fn hidden_bar(label: &str, total: Option<usize>) -> ProgressBar {
    let template = match total {
        Some(_) => "{spinner} {pos}/{len} {wide_msg}",
        None => "{spinner} {elapsed} {wide_msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let length = total.map(|total| total as u64);

    ProgressBar::with_draw_target(length, ProgressDrawTarget::hidden())
        .with_style(style)
        .with_message(text::printable(label))
}

/// Shows `bar` once the work has proved slow, and keeps it moving until the work stops.
fn paint(bar: &ProgressBar, stopped: &Receiver<()>) {
    if !is_running_after(DRAW_DELAY, stopped) {
        return;
    }

    bar.set_draw_target(ProgressDrawTarget::stderr());
    while is_running_after(TICK_INTERVAL, stopped) {
        bar.tick();
    }
    bar.finish_and_clear();
}

/// Waits for at most `time`, and returns whether the work is still running.
fn is_running_after(time: Duration, stopped: &Receiver<()>) -> bool {
    stopped.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
}
