//! Numbers and lists as a person reads them.

/// `12,345`.
pub fn number(value: impl TryInto<u64>) -> String {
    let mut digits = value.try_into().unwrap_or_default().to_string();
    let mut at = digits.len();
    while at > 3 {
        at -= 3;
        digits.insert(at, ',');
    }
    digits
}

/// `1 node`, `1,200 nodes`.
pub fn count(value: impl TryInto<u64>, noun: &str) -> String {
    let value = value.try_into().unwrap_or_default();
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// `$0.0416`, `$1,204.50`, `3.20 CNY`.
pub fn money(amount: f64, currency: &str) -> String {
    money_to(if amount > 0.0 && amount < 1.0 { 4 } else { 2 }, amount, currency)
}

pub fn money_to(decimals: usize, amount: f64, currency: &str) -> String {
    let unit = 10u64.pow(decimals as u32);
    let units = (amount * unit as f64).round() as u64;
    let figure = format!("{}.{:0decimals$}", number(units / unit), units % unit);
    if currency == "USD" { format!("${figure}") } else { format!("{figure} {currency}") }
}

/// `0.5`, `16`, `1,952`.
pub fn gibibytes(mebibytes: u32) -> String {
    let tenths = (u64::from(mebibytes) * 10 + 512) / 1024;
    match tenths % 10 {
        0 => number(tenths / 10),
        tenth => format!("{}.{tenth}", number(tenths / 10)),
    }
}

/// A short label for a Kubernetes resource name.
pub fn resource(name: &str) -> &str {
    match name {
        "cpu" => "CPU",
        "nvidia.com/gpu" | "amd.com/gpu" => "GPU",
        "ephemeral-storage" => "storage",
        _ => name.rsplit('/').next().unwrap_or(name),
    }
}

/// `a, b, c and 4 more`.
pub fn list(mut items: Vec<String>, most: usize) -> String {
    let rest = items.len().saturating_sub(most);
    items.truncate(most);
    if rest == 0 { items.join(", ") } else { format!("{} and {} more", items.join(", "), number(rest)) }
}

/// For the start of a line. A word such as `kubeReserved` keeps its spelling.
pub fn sentence(text: &str) -> String {
    let mut text = text.to_owned();
    if text.split(' ').next().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())) {
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    }
    text
}
