//! Shows on standard error what is being fetched: spinners on a terminal, and plain lines elsewhere.

use std::time::Duration;

use indicatif::{HumanCount, MultiProgress, ProgressBar, ProgressStyle};

pub struct Progress(Option<MultiProgress>);

impl Progress {
    pub fn hidden() -> Self {
        Self(None)
    }

    pub fn shown() -> Self {
        Self(Some(MultiProgress::new()))
    }

    pub(super) fn step(&self, name: &'static str) -> Step<'_> {
        let style =
            ProgressStyle::with_template("{msg:<18}{human_pos:>7} {spinner}").expect("the template is valid");
        let mut bar = ProgressBar::hidden();
        if let Some(bars) = self.0.as_ref().filter(|bars| !bars.is_hidden()) {
            bar = bars.add(ProgressBar::no_length().with_style(style).with_message(name));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Step { progress: self, name, bar }
    }
}

/// One source, with a count of its rows. Its spinner goes when it is dropped.
pub(super) struct Step<'a> {
    progress: &'a Progress,
    name: &'static str,
    bar: ProgressBar,
}

impl Step<'_> {
    pub fn add(&self, rows: usize) {
        self.bar.inc(rows as u64);
    }

    pub fn finish(self) {
        let rows = HumanCount(self.bar.position()).to_string();
        self.bar.finish_and_clear();
        if let Some(bars) = &self.progress.0 {
            bars.suspend(|| eprintln!("{:<18}{rows:>7}", self.name));
        }
    }
}
