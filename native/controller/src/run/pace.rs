//! Small tools for tasks that share state and try again.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

/// No holder leaves its data half changed, so a panic in one task need not spread to the others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Zero for a time that is still to come.
pub fn age(time: impl Into<SystemTime>) -> Duration {
    time.into().elapsed().unwrap_or_default()
}

/// In the engine's terms.
pub fn now() -> dryfit_engine::Time {
    dryfit_engine::Time(age(SystemTime::UNIX_EPOCH).as_secs() as i64)
}

#[derive(Clone, Debug)]
pub struct Backoff {
    first: Duration,
    most: Duration,
    next: Duration,
}

impl Backoff {
    /// Doubles from `first` to `times` as much.
    pub fn new(first: Duration, times: u32) -> Self {
        Self { first, most: first * times, next: first }
    }

    pub fn reset(&mut self) {
        self.next = self.first;
    }

    /// With a little jitter, so that tasks which failed together do not try together.
    pub fn delay(&mut self) -> Duration {
        let delay = self.next;
        self.next = self.most.min(delay * 2);
        delay.mul_f64(1.0 - 0.2 * fastrand::f64())
    }

    pub async fn wait(&mut self) {
        tokio::time::sleep(self.delay()).await;
    }
}
