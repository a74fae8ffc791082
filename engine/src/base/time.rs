//! A moment, to the second. The engine has no clock, so each one comes from the caller or the input.

use core::fmt;

pub const DAY: i64 = 86_400;

/// Seconds since 1970, in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    pub(crate) const NEVER: Self = Self(i64::MAX);

    pub(crate) fn plus(self, seconds: i64) -> Self {
        Self(self.0.saturating_add(seconds))
    }

    /// RFC 3339, or its start up to the day or the minute. Without an offset it is in UTC.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str, most: i64| {
            let is_plain = digits.len() == if most > 99 { 4 } else { 2 } && !digits.starts_with('+');
            digits.parse().ok().filter(|it| is_plain && (0..=most).contains(it))
        };
        let seconds = |clock: &str| {
            let mut parts = clock.splitn(3, ':');
            let (hour, minute) = (number(parts.next()?, 23)?, number(parts.next()?, 59)?);
            let second = parts.next().unwrap_or("00");
            let (second, fraction) = second.split_once('.').unwrap_or((second, "0"));
            fraction.parse::<u64>().ok()?;
            Some(hour * 3600 + minute * 60 + number(second, 59)?)
        };
        let (date, clock) = text.split_once(['T', 't', ' ']).unwrap_or((text, "00:00"));
        let (clock, offset) = match clock.split_once(['+', '-']) {
            Some((local, offset)) => (local, seconds(offset)? * if clock.contains('-') { -1 } else { 1 }),
            None => (clock.strip_suffix(['Z', 'z']).unwrap_or(clock), 0),
        };
        let mut parts = date.splitn(3, '-');
        let date = [number(parts.next()?, 9999)?, number(parts.next()?, 12)?, number(parts.next()?, 31)?];
        let midnight = Self(days(date) * DAY);
        (midnight.date() == date).then_some(midnight.plus(seconds(clock)? - offset))
    }

    /// The year, the month and the day.
    pub(crate) fn date(self) -> [i64; 3] {
        let day = self.0.div_euclid(DAY);
        // A guess that is never too early.
        let mut date = [1971 + (day * 400).div_euclid(146_097), 12, 1];
        while days(date) > day {
            date = if date[1] == 1 { [date[0] - 1, 12, 1] } else { [date[0], date[1] - 1, 1] };
        }
        [date[0], date[1], day - days(date) + 1]
    }
}

/// Since 1970. Years are counted from March, so that a leap day comes last.
fn days([year, month, day]: [i64; 3]) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 719_469
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([year, month, day], clock) = (self.date(), self.0.rem_euclid(DAY));
        let (hour, minute, second) = (clock / 3600, clock / 60 % 60, clock % 60);
        write!(f, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z")
    }
}

#[cfg(test)]
mod tests {
    use super::{DAY, Time};

    #[test]
    fn known_moments_are_read() {
        for (text, seconds) in [
            ("1970-01-01", 0),
            ("2000-02-29T00:00Z", 951_782_400),
            ("2026-01-02T03:04:05Z", 1_767_323_045),
            ("2026-01-02 05:34:05.250+02:30", 1_767_323_045),
            ("2026-01-01T22:04:05-05:00", 1_767_323_045),
        ] {
            assert_eq!(Time::parse(text), Some(Time(seconds)), "{text}");
        }
    }

    #[test]
    fn what_is_no_moment_is_refused() {
        for text in ["", "noon", "2026-02-29", "2026-00-10", "2026-1-2", "2026-01-02T24:00", "2026-01-02T03"]
        {
            assert_eq!(Time::parse(text), None, "{text}");
        }
    }

    #[test]
    fn what_is_written_is_read_back() {
        for time in (-40_000..200_000).step_by(13).map(|day| Time(day * DAY + day % DAY)) {
            assert_eq!(Time::parse(&time.to_string()), Some(time));
        }
    }
}
