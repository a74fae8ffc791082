//! A page as written for GitHub, into one for the site.

use anyhow::{Context, Result};

pub fn for_site(page: &str) -> Result<String> {
    let page: String = page.split_inclusive('\n').map(unescape_pipes).collect();
    let mut parts = page.split("\n<!-- demo");
    let mut site = parts.next().unwrap_or_default().to_string();
    for part in parts {
        let (attributes, rest) = part.split_once(" -->\n").context("a demo's marker must end its line")?;
        let mut after =
            after_block(rest).context("a demo's marker must be followed at once by a yaml block")?;
        // Every other piece is a value in quotes.
        if attributes.split('"').step_by(2).flat_map(str::split_whitespace).any(|name| name == "diff") {
            after = after_block(after.trim_start()).context("a diff demo needs a second yaml block")?;
        }
        let blocks = &rest[..rest.len() - after.len()];
        // The div keeps Python-Markdown from putting the element in a paragraph.
        site += &format!(
            "\n<div class=\"demo\" data-search-exclude><dryfit-demo{attributes}>\n{blocks}</dryfit-demo></div>\n{after}"
        );
    }
    Ok(site)
}

/// What follows the closed yaml block that `text` starts with.
fn after_block(text: &str) -> Option<&str> {
    Some(text.strip_prefix("```yaml\n")?.split_once("\n```\n")?.1)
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
    fn a_diff_demo_takes_two_blocks() {
        let (old, new) = ("```yaml\na: 1\n```\n", "\n```yaml\na: 2\n```\n");
        let page =
            |attributes: &str, blocks: &str| for_site(&format!("\n<!-- demo {attributes} -->\n{blocks}"));
        let both = format!("{old}{new}");
        assert!(page("diff", &both).unwrap().ends_with(&format!(" diff>\n{both}</dryfit-demo></div>\n")));
        assert!(page("label=\"a diff b\"", &both).unwrap().ends_with(&format!("</div>\n{new}")));
        assert!(page("diff", old).is_err());
    }

    #[test]
    fn a_pipe_is_unescaped_only_in_a_tables_code() {
        assert_eq!(
            for_site("| `a \\| b` | c \\| d |\n`e \\| f`").unwrap(),
            "| `a | b` | c \\| d |\n`e \\| f`"
        );
    }
}
