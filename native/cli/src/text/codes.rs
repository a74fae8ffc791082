//! `dryfit codes`: the reference of findings.

use dryfit_engine::codes::{Code, GROUPS};

use super::page::{BOLD, DIM, PLAIN, Page};
use super::table::Align::Left;
use super::table::{Table, cell};

pub fn codes(page: &mut Page) {
    for (title, codes) in GROUPS {
        let mut table = Table::new([("CODE", Left), ("MEANING", Left)]);
        codes.iter().for_each(|it| table.row([cell(it.code), cell(it.summary)]));
        page.heading(title);
        table.draw(page);
    }
    page.gap();
    page.paragraph(0, DIM, "`dryfit codes CODE` describes one.");
}

pub fn code(page: &mut Page, code: &Code) {
    page.labelled(&format!("{}:", code.code), BOLD, BOLD, code.summary);
    // Prose is wrapped anew, and what stands between fences keeps its lines.
    for (position, part) in code.text().split("```").enumerate() {
        if position % 2 == 1 {
            page.gap();
            part.lines().skip(1).for_each(|line| page.escaped_line(&format!("    {line}")));
            continue;
        }
        for block in part.split("\n\n").filter(|block| !block.trim().is_empty()) {
            page.gap();
            for (position, item) in block.split("\n- ").enumerate() {
                let words = item.split_whitespace().collect::<Vec<_>>().join(" ");
                page.paragraph(2, PLAIN, &format!("{}{words}", if position > 0 { "- " } else { "" }));
            }
        }
    }
}
