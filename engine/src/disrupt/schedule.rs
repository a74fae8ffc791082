//! The cron schedules of disruption budgets, which are in UTC.

use crate::base::time::{DAY, Time};

/// Every date falls within this, even 29 February across a century's end.
const LONGEST_GAP: i64 = 8 * 366 * DAY;
/// Set in a field that is `*`.
const ANY: u64 = 1 << 63;
/// The least and the greatest value of each field, and the names of its values.
const FIELDS: [(u32, u32, &str); 5] = [
    (0, 59, ""),
    (0, 23, ""),
    (1, 31, ""),
    (1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    (0, 6, "sun mon tue wed thu fri sat"),
];

/// A bit for each value of each field.
pub struct Schedule([u64; 5]);

impl Schedule {
    pub fn parse(text: &str) -> Option<Self> {
        let text = match text.trim() {
            "@yearly" | "@annually" => "0 0 1 1 *",
            "@monthly" => "0 0 1 * *",
            "@weekly" => "0 0 * * 0",
            "@daily" | "@midnight" => "0 0 * * *",
            "@hourly" => "0 * * * *",
            fields => fields,
        };
        let (mut words, mut fields) = (text.split_ascii_whitespace(), [0; 5]);
        for (bits, field) in fields.iter_mut().zip(FIELDS) {
            for range in words.next()?.split(',').filter(|it| !it.is_empty()) {
                *bits |= values(range, field)?;
            }
        }
        words.next().is_none().then_some(Self(fields))
    }

    /// The first time from `now` on that no window is open. `None` if they overlap for over a month.
    pub fn closing(&self, now: Time, window: i64) -> Option<Time> {
        let mut at = now;
        while let Some(firing) = self.last_firing(at, window) {
            at = firing.plus(window);
            if firing.0 - now.0 > 32 * DAY {
                return None;
            }
        }
        Some(at)
    }

    /// The last time that it fired, if that was less than `window` seconds ago.
    pub fn last_firing(&self, now: Time, window: i64) -> Option<Time> {
        let has = |field: usize, value: i64| self.0[field] >> value & 1 == 1;
        let mut at = now.0 - now.0.rem_euclid(60);
        while now.0 - at < window.min(LONGEST_GAP) {
            let ([_, month, day], clock) = (Time(at).date(), at.rem_euclid(DAY));
            let (by_date, by_weekday) = (has(2, day), has(4, (at.div_euclid(DAY) + 4).rem_euclid(7)));
            // Where both are restricted, either will do.
            let is_day = if (self.0[2] | self.0[4]) & ANY == 0 {
                by_date || by_weekday
            } else {
                by_date && by_weekday
            };
            at -= match () {
                () if !is_day || !has(3, month) => clock + 60,
                () if !has(1, clock / 3600) => clock % 3600 + 60,
                () if !has(0, clock / 60 % 60) => 60,
                () => return Some(Time(at)),
            };
        }
        None
    }
}

fn values(range: &str, (least, most, names): (u32, u32, &str)) -> Option<u64> {
    let value = |text: &str| {
        let named = names.split(' ').position(|name| !name.is_empty() && name.eq_ignore_ascii_case(text));
        named.map(|at| least + at as u32).or(text.parse().ok())
    };
    let (span, step) = range.split_once('/').unwrap_or((range, "1"));
    let (step, is_any) = (step.parse::<u32>().ok().filter(|&it| it > 0)?, span == "*" || span == "?");
    let (first, last) = match span.split_once('-') {
        Some((first, last)) => (value(first)?, value(last)?),
        None if is_any => (least, most),
        None => (value(span)?, if span == range { value(span)? } else { most }),
    };
    let bits = || (first..=last).filter(|it| (it - first) % step == 0).fold(0, |bits, it| bits | 1 << it);
    (least <= first && first <= last && last <= most)
        .then(|| bits() | if is_any && step == 1 { ANY } else { 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last(schedule: &str, now: &str) -> String {
        Schedule::parse(schedule).unwrap().last_firing(now.parse().unwrap(), i64::MAX).unwrap().to_string()
    }

    #[test]
    fn the_last_firing_is_found() {
        // A Sunday.
        let now = "2026-03-15T10:20:30Z";
        for (schedule, firing) in [
            ("* * * * *", "2026-03-15T10:20"),
            ("@daily", "2026-03-15T00:00"),
            ("@yearly", "2026-01-01T00:00"),
            ("0 9 * * mon-FRI", "2026-03-13T09:00"),
            ("*/25 7,22 * * ?", "2026-03-15T07:50"),
            ("5/20 10 * * *", "2026-03-15T10:05"),
            ("0 0 29 feb *", "2024-02-29T00:00"),
            ("0 0 1 * 3", "2026-03-11T00:00"),
            ("0 0 14 * 3", "2026-03-14T00:00"),
        ] {
            assert_eq!(last(schedule, now), format!("{firing}:00Z"), "{schedule}");
        }
    }

    #[test]
    fn a_window_includes_its_start_and_not_its_end() {
        let is_open = |now: &str| {
            Schedule::parse("0 9 * * *").unwrap().last_firing(now.parse().unwrap(), 3600).is_some()
        };
        let times = ["08:59:59", "09:00:00", "09:59:59", "10:00:00"];
        assert_eq!(times.map(|it| is_open(&format!("2026-03-15T{it}Z"))), [false, true, true, false]);
    }

    #[test]
    fn what_karpenter_cannot_read_is_refused() {
        for text in
            ["* * * *", "* * * * * *", "60 * * * *", "* * * * 7", "* 5-2 * * *", "*/0 * * * *", "@dailyish"]
        {
            assert!(Schedule::parse(text).is_none(), "{text}");
        }
        assert!(Schedule::parse("0 0 31 2 *").unwrap().last_firing(Time(0), i64::MAX).is_none());
    }
}
