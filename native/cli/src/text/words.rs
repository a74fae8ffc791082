//! Counts, lists, prices and places, worded the same way everywhere.

use dryfit_engine::report::{Fix, Location, PriceSource, Severity};

use super::page::{DIM, Page};

/// As in `10,000`.
pub fn number(value: impl ToString) -> String {
    let mut digits = value.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// As in `1 node` or `1,200 nodes`.
pub fn count(value: impl ToString, noun: &str) -> String {
    let number = number(value);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// As in `a, b and 7 more`.
pub fn list(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        rest => format!("{} and {} more", shown.join(", "), number(rest)),
    }
}

/// Says how many of `total` things were left out after the first `shown`, if any were.
pub fn left_out(page: &mut Page, total: usize, shown: usize, noun: &str) {
    if total > shown {
        let rest = count(total - shown, &format!("more {noun}"));
        page.paragraph(2, DIM, &format!("… and {rest}; -o json has them all."));
    }
}

pub fn place(location: &Location) -> String {
    format!("{}:{}", location.file, location.line)
}

/// As in `app.yaml:4, 17, pool.yaml:9`.
pub fn places<'a>(locations: impl IntoIterator<Item = &'a Location>) -> Option<String> {
    let mut lines: Vec<&Location> = locations.into_iter().collect();
    lines.sort_by_key(|it| (&it.file, it.line));
    lines.dedup_by_key(|it| (&it.file, it.line));
    let files = lines.chunk_by(|a, b| a.file == b.file).map(|same| {
        let later = same[1..].iter().map(|it| format!(", {}", it.line));
        place(same[0]) + &later.collect::<String>()
    });
    (!lines.is_empty()).then(|| files.collect::<Vec<_>>().join(", "))
}

/// The line and column of an edit's byte offset, counted as those of a [`Location`] are.
pub fn position(text: &str, offset: u32) -> (u32, u32) {
    let before = text.get(..offset as usize).unwrap_or(text);
    let before = before.strip_prefix('\u{feff}').unwrap_or(before);
    let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    let column = before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count();
    (breaks as u32 + 1, column as u32 + 1)
}

pub fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

/// Its description, whether it is verified, and what it assumes.
pub fn fix(fix: &Fix) -> String {
    let status = if fix.verified { "verified" } else { "not verified" };
    let assumes = if fix.assumes.is_empty() { "" } else { "; assumes " };
    format!("{} ({status}{assumes}{})", fix.description, fix.assumes.join("; "))
}

pub fn money(amount: f64, decimals: usize, currency: &str, estimated: bool) -> String {
    let text = format!("{amount:.decimals$}");
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let (mark, whole) = (if estimated { "~" } else { "" }, number(whole));
    match currency {
        "USD" => format!("{mark}${whole}{fraction}"),
        _ => format!("{mark}{whole}{fraction} {currency}"),
    }
}

/// Words hourly prices, and remembers which of its marks need explaining.
pub struct Prices<'a> {
    currency: &'a str,
    estimated: bool,
    unpublished: bool,
}

impl<'a> Prices<'a> {
    pub fn new(currency: &'a str) -> Self {
        Self { currency, estimated: false, unpublished: false }
    }

    /// Empty if there is no price.
    pub fn show(&mut self, price: Option<f64>, source: Option<PriceSource>) -> String {
        let Some(price) = price else { return String::new() };
        self.estimated |= source == Some(PriceSource::Estimated);
        self.unpublished |= source == Some(PriceSource::Unpublished);
        let mark = if source == Some(PriceSource::Unpublished) { "?" } else { "" };
        format!("{mark}{}", money(price, 4, self.currency, source == Some(PriceSource::Estimated)))
    }

    pub fn legend(&self, page: &mut Page) {
        let marks = [
            (self.estimated, "~ marks an estimated price."),
            (
                self.unpublished,
                "? marks an estimate where AWS publishes no price, which Karpenter takes as unavailable.",
            ),
        ];
        for (_, meaning) in marks.iter().filter(|(used, _)| *used) {
            page.paragraph(2, DIM, meaning);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_separated() {
        assert_eq!(
            [0, 999, 1_000, 123_456, 1_234_567].map(number),
            ["0", "999", "1,000", "123,456", "1,234,567"]
        );
        assert_eq!(money(1_234.5, 2, "USD", true), "~$1,234.50");
        assert_eq!(money(999.6, 0, "CNY", false), "1,000 CNY");
    }
}
