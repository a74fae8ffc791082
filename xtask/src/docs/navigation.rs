//! The site's navigation is the README's own list of pages: each heading is a section, and each
//! table row that starts with a link is a page. A row that leads to another README nests its list.

use std::collections::{BTreeMap, BTreeSet};

use toml::{Table, Value};

const INDEX: &str = "README.md";

/// From each page's text, by its path. Also gives the pages that no README lists.
pub fn of(pages: &BTreeMap<String, String>) -> (Value, Vec<&str>) {
    let mut unlisted = pages.keys().map(String::as_str).filter(|&path| path != INDEX).collect();
    let mut items = vec![titled("Overview", INDEX)];
    items.extend(sections("", pages, &mut unlisted));
    let unlisted = Vec::from_iter(unlisted);
    if !unlisted.is_empty() {
        items.push(titled("More", unlisted.clone()));
    }
    (items.into(), unlisted)
}

fn sections(folder: &str, pages: &BTreeMap<String, String>, unlisted: &mut BTreeSet<&str>) -> Vec<Value> {
    let index = pages.get(&format!("{folder}{INDEX}")).map_or("", String::as_str);
    let mut found = Vec::new();
    for section in index.split("\n## ").skip(1) {
        let mut items = Vec::new();
        for (title, link) in section.lines().filter_map(row) {
            let path = format!("{folder}{link}");
            if !unlisted.remove(path.as_str()) {
                continue;
            }
            let title = title.trim_matches('`');
            items.push(match path.strip_suffix(INDEX) {
                Some(inner) => {
                    titled(title, [vec![path.as_str().into()], sections(inner, pages, unlisted)].concat())
                }
                None => titled(title, path.as_str()),
            });
        }
        if !items.is_empty() {
            found.push(titled(section.lines().next().unwrap_or_default(), items));
        }
    }
    found
}

fn row(line: &str) -> Option<(&str, &str)> {
    let (title, rest) = line.strip_prefix("| [")?.split_once("](")?;
    Some((title, rest.split_once(')')?.0))
}

fn titled(title: &str, value: impl Into<Value>) -> Value {
    Table::from_iter([(title.into(), value.into())]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readmes_give_the_order_and_no_page_is_lost() {
        let pages = [
            ("README.md", "# Docs\n## Guides\n| [Zones](z.md) | … |\n| [Codes](codes/README.md) | … |\n"),
            ("codes/README.md", "# Codes\n## Errors\n| [`taint`](taint.md) | … |\n"),
            ("codes/taint.md", ""),
            ("new.md", ""),
            ("z.md", ""),
        ];
        let pages = pages.map(|(path, text)| (path.into(), text.into())).into();
        let (navigation, unlisted) = of(&pages);
        let expected = serde_json::json!([
            {"Overview": "README.md"},
            {"Guides": [{"Zones": "z.md"}, {"Codes": ["codes/README.md", {"Errors": [{"taint": "codes/taint.md"}]}]}]},
            {"More": ["new.md"]},
        ]);
        assert_eq!((serde_json::to_value(navigation).unwrap(), unlisted), (expected, vec!["new.md"]));
    }
}
