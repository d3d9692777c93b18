//! This module measures one run of a command, and compares several commands fairly.

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use wait4::Wait4;

/// A `Sample` is the cost of one run, or the typical cost of many.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub seconds: f64,
    /// This is the peak memory of the largest single process.
    pub megabytes: f64,
    pub exit_code: Option<i32>,
}

impl Sample {
    /// Runs `command` to its end.
    #[expect(clippy::cast_precision_loss, reason = "no process uses 2^52 bytes")]
    pub fn take(mut command: Command) -> Result<Self> {
        let started = Instant::now();
        let usage = command.spawn()?.wait4()?;

        Ok(Self {
            seconds: started.elapsed().as_secs_f64(),
            megabytes: usage.rusage.maxrss as f64 / 1e6,
            exit_code: usage.status.code(),
        })
    }

    /// Returns the time in milliseconds.
    pub fn milliseconds(self) -> f64 {
        self.seconds * 1e3
    }

    /// Returns how many times as long as `baseline` this took.
    pub fn ratio_to(self, baseline: Self) -> f64 {
        self.seconds / baseline.seconds
    }
}

/// Returns the median time and the peak memory of each of `contenders`.
///
/// They take turns, so that a change in load affects all alike. `run` gets a contender and the
/// number of the round. Round 0 only warms the caches.
pub fn compare<T>(
    contenders: &[T],
    rounds: usize,
    mut run: impl FnMut(&T, usize) -> Result<Sample>,
) -> Result<Vec<Sample>> {
    let mut samples = vec![Vec::new(); contenders.len()];

    for round in 0..=rounds {
        for position in 0..contenders.len() {
            // Another contender starts each round.
            let index = (position + round) % contenders.len();
            let sample = run(&contenders[index], round)?;
            if round > 0 {
                samples[index].push(sample);
            }
        }
    }
    Ok(samples.into_iter().map(summarize).collect())
}

fn summarize(mut samples: Vec<Sample>) -> Sample {
    samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));

    let median = samples[samples.len() / 2];
    let megabytes = samples
        .iter()
        .map(|sample| sample.megabytes)
        .fold(0.0, f64::max);
    Sample {
        megabytes,
        ..median
    }
}
