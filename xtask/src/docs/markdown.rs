//! A page as written for GitHub, into one for the site.

use anyhow::{Context, Result};

pub fn for_site(page: &str) -> Result<String> {
    let page: String = page.split_inclusive('\n').map(unescape_pipes).collect();
    let mut parts = page.split("\n<!-- demo");
    let mut site = parts.next().unwrap_or_default().to_string();
    for part in parts {
        let (attributes, rest) = part
            .split_once('\n')
            .and_then(|(marker, rest)| Some((marker.strip_suffix(" -->")?, rest.strip_prefix("```yaml\n")?)))
            .context("a demo's marker must be followed at once by a yaml block")?;
        let (yaml, after) = rest.split_once("\n```\n").context("a demo's block is not closed")?;
        // The div keeps Python-Markdown from putting the element in a paragraph.
        site += &format!(
            "\n<div class=\"demo\" data-search-exclude><dryfit-demo{attributes}>\n```yaml\n{yaml}\n```\n</dryfit-demo></div>\n{after}"
        );
    }
    Ok(site)
}

/// In a table, GitHub needs `\|` even inside a code span. Python-Markdown would show the backslash.
fn unescape_pipes(line: &str) -> String {
    let in_code = |at: usize| line.starts_with('|') && at % 2 == 1;
    let pieces = line.split('`').enumerate();
    let pieces = pieces.map(|(at, piece)| if in_code(at) { piece.replace("\\|", "|") } else { piece.into() });
    pieces.collect::<Vec<_>>().join("`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_marked_block_becomes_a_demo() {
        assert_eq!(
            for_site("```yaml\na: 1\n```\n\n<!-- demo corrected -->\n```yaml\nb: 2\n```\n\nEnd.\n").unwrap(),
            "```yaml\na: 1\n```\n\n<div class=\"demo\" data-search-exclude><dryfit-demo corrected>\n```yaml\nb: 2\n```\n</dryfit-demo></div>\n\nEnd.\n"
        );
        assert!(for_site("\n<!-- demo -->\n\n```yaml\nb: 2\n```\n").is_err());
    }

    #[test]
    fn a_pipe_is_unescaped_only_in_a_tables_code() {
        assert_eq!(
            for_site("| `a \\| b` | c \\| d |\n`e \\| f`").unwrap(),
            "| `a | b` | c \\| d |\n`e \\| f`"
        );
    }
}
