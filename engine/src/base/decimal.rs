//! Reads a decimal number. The standard library's reader has a table of 10 KB, too much for the browser.

/// The greatest power of ten that a float holds exactly.
const EXACT_POWER: i64 = 22;

/// `None` unless it is a finite number. With up to 15 digits, times a power of ten up to ±22, it is
/// the nearest float, as in Go. Otherwise its last digits may be off.
pub fn parse(text: &str) -> Option<f64> {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let ((sign, number), (exponent_sign, exponent)) = (signed(number), signed(exponent));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.len() + fraction.len() == 0 || exponent.is_empty() {
        return None;
    }
    let mut power = 0;
    for digit in exponent.chars() {
        power = (power * 10 + i64::from(digit.to_digit(10)?)).min(1 << 40);
    }
    let fraction = fraction.trim_end_matches('0');
    let (mut digits, mut power) = (0, exponent_sign * power - fraction.len() as i64);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = i64::from(digit.to_digit(10)?);
        if digits < i64::MAX / 10 {
            digits = digits * 10 + digit;
        } else {
            power += 1;
        }
    }
    let (mut value, mut left) = (digits as f64, power.abs().min(400));
    while left > 0 {
        let factor = (0..left.min(EXACT_POWER)).fold(1.0, |factor, _| factor * 10.0);
        value = if power < 0 { value / factor } else { value * factor };
        left -= EXACT_POWER;
    }
    Some(sign as f64 * value).filter(|it| it.is_finite())
}

fn signed(text: &str) -> (i64, &str) {
    (if text.starts_with('-') { -1 } else { 1 }, text.strip_prefix(['+', '-']).unwrap_or(text))
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn standard(text: &str) -> Option<f64> {
        text.parse().ok().filter(|it: &f64| it.is_finite())
    }

    #[test]
    fn it_takes_the_same_texts_as_the_standard_reader() {
        let letters = ["", "0", "7", ".", "e", "E", "+", "-", "x"];
        for mut choice in 0..letters.len().pow(5) {
            let mut next = || {
                let letter = letters[choice % letters.len()];
                choice /= letters.len();
                letter
            };
            let text = [(); 5].map(|()| next()).concat();
            assert_eq!(parse(&text).is_some(), standard(&text).is_some(), "{text}");
        }
        for text in ["inf", "NaN", "1e999", "1e99999999999999999999", "٣"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn everyday_numbers_are_exact() {
        for digits in (0..200_000u64).step_by(7).chain([999_999_999_999_999, 123_456_789_012_345]) {
            for text in [format!("0.{digits:06}"), format!("-{digits}e22"), format!("{digits}.000000E-22")] {
                assert_eq!(parse(&text), standard(&text), "{text}");
            }
        }
    }

    #[test]
    fn others_are_close() {
        for text in ["6.02214076e123", "1e-300", "3.14159265358979323846264338", "123456789012345678901234"] {
            let ratio = parse(text).unwrap() / standard(text).unwrap();
            assert!((ratio - 1.0).abs() < 1e-14, "{text}");
        }
        assert_eq!(parse("1e-999"), Some(0.0));
    }
}
