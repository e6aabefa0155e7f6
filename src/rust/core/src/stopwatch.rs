//! The time that each phase of a job takes, for the benchmarks.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// Time goes to the phase that any thread entered last.
#[derive(Debug, Default)]
pub struct Stopwatch(Mutex<Laps>);

#[derive(Debug, Default)]
struct Laps {
    seconds: Vec<(&'static str, f64)>,
    /// The place of the current phase, and when it began.
    running: Option<(usize, Instant)>,
}

impl Laps {
    fn stop(&mut self) {
        if let Some((place, start)) = self.running.take() {
            self.seconds[place].1 += start.elapsed().as_secs_f64();
        }
    }
}

impl Stopwatch {
    pub fn enter(&self, phase: &'static str) {
        let mut laps = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        laps.stop();
        let place = laps.seconds.iter().position(|lap| lap.0 == phase).unwrap_or_else(|| {
            laps.seconds.push((phase, 0.0));
            laps.seconds.len() - 1
        });
        laps.running = Some((place, Instant::now()));
    }

    /// The seconds of each phase, in the order in which they first began.
    pub fn stop(&self) -> Vec<(&'static str, f64)> {
        let mut laps = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        laps.stop();
        std::mem::take(&mut laps.seconds)
    }
}
