//! A quantity prints as text that reads back the same, and is the number that floating point makes of it.

use dryfit_engine::fuzzing::Quantity;

const SUFFIXES: [(&str, f64); 6] =
    [("n", 1e-9), ("m", 1e-3), ("k", 1e3), ("G", 1e9), ("Ki", 1024.0), ("Ti", (1_u64 << 40) as f64)];

pub fn check(text: &str) {
    let Some(quantity) = Quantity::parse(text) else { return };
    assert_eq!(Quantity::parse(&quantity.to_decimal()), Some(quantity));
    assert_eq!(Quantity::parse(&quantity.to_bytes()), Some(quantity));
    assert!(Quantity::units(quantity.ceil_units()) >= quantity);

    let scaled = SUFFIXES.iter().find_map(|&(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)));
    let (number, unit) = scaled.unwrap_or((text, 1.0));
    if let Ok(number) = number.parse::<f64>() {
        let milli = (number * unit * 1e3).clamp(i64::MIN as f64, i64::MAX as f64);
        assert!(
            (quantity.0 as f64 - milli).abs() <= 1.0 + milli.abs() * 1e-12,
            "{quantity:?} is not {milli}"
        );
    }
}
