//! Kubernetes quantities, as exact integers.

use alloc::format;
use alloc::string::{String, ToString};
use core::ops::{Add, AddAssign, Sub, SubAssign};

/// Thousandths of a unit, which is what the API server rounds a pod's resources up to.
/// Arithmetic saturates, at about 8Pi.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity(pub i64);

const BINARY: [(&str, u32); 6] = [("Ki", 10), ("Mi", 20), ("Gi", 30), ("Ti", 40), ("Pi", 50), ("Ei", 60)];
const DECIMAL: [(&str, i32); 10] =
    [("n", -9), ("u", -6), ("m", -3), ("", 0), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];

impl Quantity {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self::units(1);

    pub const fn units(count: i64) -> Self {
        Self(count.saturating_mul(1000))
    }

    pub const fn mebi(count: i64) -> Self {
        Self::units(count.saturating_mul(1 << 20))
    }

    pub const fn gibi(count: i64) -> Self {
        Self::units(count.saturating_mul(1 << 30))
    }

    /// Whole units, rounded up.
    pub fn ceil_units(self) -> i64 {
        self.0 / 1000 + i64::from(self.0 % 1000 > 0)
    }

    /// Reads `250m`, `1.5Gi`, `2e3` and the like, rounding away from zero.
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, unsigned) = match text.strip_prefix('-') {
            Some(rest) => (-1, rest),
            None => (1, text.strip_prefix('+').unwrap_or(text)),
        };
        let end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
        let (number, suffix) = unsigned.split_at(end);
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || whole.len() + fraction.len() == 0 {
            return None;
        }
        let (shift, exponent) = scale(suffix)?;
        let mut exponent = i64::from(exponent) + 3 - fraction.len() as i64;

        // Eighteen digits and a binary suffix fit in 128 bits; later digits only round up.
        let (mut digits, mut dropped) = (0_u128, false);
        for digit in whole.bytes().chain(fraction.bytes()).map(|byte| u128::from(byte - b'0')) {
            if digits < 10_u128.pow(18) {
                digits = digits * 10 + digit;
            } else {
                exponent += 1;
                dropped |= digit != 0;
            }
        }
        let digits = (digits + u128::from(dropped)) << shift;
        let power = 10_u128.saturating_pow(exponent.unsigned_abs().min(40) as u32);
        let milli = if exponent < 0 { digits.div_ceil(power) } else { digits.saturating_mul(power) };
        Some(Self(sign * i64::try_from(milli).unwrap_or(i64::MAX)))
    }

    /// As kubectl prints a count: `2`, `1930m`.
    pub fn to_decimal(self) -> String {
        if self.0 % 1000 == 0 { (self.0 / 1000).to_string() } else { format!("{}m", self.0) }
    }

    /// The shortest exact form of a number of bytes: `17Gi`, `6903Mi`, `950G`.
    pub fn to_bytes(self) -> String {
        if self.0 % 1000 != 0 || self.0 == 0 {
            return self.to_decimal();
        }
        let bytes = self.0 / 1000;
        let binary = BINARY.iter().map(|&(suffix, shift)| (suffix, 1_i64 << shift));
        let decimal = DECIMAL[3..].iter().map(|&(suffix, power)| (suffix, 10_i64.pow(power as u32)));
        let exact = binary.chain(decimal).filter(|(_, unit)| bytes % unit == 0);
        let (suffix, unit) = exact.max_by_key(|&(_, unit)| unit).unwrap_or(("", 1));
        format!("{}{suffix}", bytes / unit)
    }
}

/// The powers of two and of ten that a suffix stands for.
fn scale(suffix: &str) -> Option<(u32, i32)> {
    if let Some(&(_, shift)) = BINARY.iter().find(|(known, _)| *known == suffix) {
        Some((shift, 0))
    } else if let Some(&(_, exponent)) = DECIMAL.iter().find(|(known, _)| *known == suffix) {
        Some((0, exponent))
    } else {
        Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl AddAssign for Quantity {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Quantity {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_form() {
        for (text, milli) in [
            ("250m", 250),
            ("1", 1000),
            ("+.5", 500),
            ("2.", 2000),
            ("-1.5", -1500),
            ("1.5Ki", 1_536_000),
            ("1k", 1_000_000),
            ("2e3", 2_000_000),
            ("1E-2", 10),
            ("0.0001", 1),
            ("1n", 1),
            ("0e99", 0),
            ("0.1000000000000000000000000001", 101),
            ("1E", i64::MAX),
            ("99999999999999999999999999Ei", i64::MAX),
        ] {
            assert_eq!(Quantity::parse(text), Some(Quantity(milli)), "{text}");
        }
    }

    #[test]
    fn refuses_what_the_api_server_refuses() {
        for text in ["", "Gi", "1GB", "1gi", "1K", "1 Gi", "1.2.3", "1e", "--1", "0x10"] {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }

    #[test]
    fn bytes_print_as_written() {
        for text in ["17Gi", "6903Mi", "950G", "512m", "0", "1025", "-2Gi"] {
            assert_eq!(Quantity::parse(text).unwrap().to_bytes(), text);
        }
    }
}
