//! Tells the kind and name of a document that does not parse.

/// The top-level `kind` and `metadata.name`, each empty where the text does not show it.
pub fn identify(text: &str) -> (&str, &str) {
    let keyed = || text.lines().filter_map(keyed_line);
    let top = keyed().next().map_or(0, |line| line.indent);
    let kind = keyed().find(|line| line.indent <= top && line.key == "kind").map(|line| word(line.rest));

    let mut from_metadata = keyed().skip_while(|line| line.indent > top || line.key != "metadata");
    let name = from_metadata.next().and_then(|metadata| {
        inline_value(metadata.rest, "name").or_else(|| {
            let mut inside = from_metadata.take_while(|line| line.indent > top).peekable();
            let indent = inside.peek()?.indent;
            inside.find(|line| line.indent <= indent && line.key == "name").map(|line| word(line.rest))
        })
    });

    // JSON or flow style, with several keys on a line.
    let flow = text.trim_start_matches(['-', ',', ' ', '\r', '\n']).starts_with('{').then_some(text);
    let kind = kind.or_else(|| inline_value(flow?, "kind"));
    let name = name.or_else(|| inline_value(flow?.split_once("metadata")?.1, "name"));
    (kind.unwrap_or_default(), name.unwrap_or_default())
}

struct KeyedLine<'t> {
    indent: usize,
    key: &'t str,
    rest: &'t str,
}

fn keyed_line(line: &str) -> Option<KeyedLine<'_>> {
    let content = line.trim_start_matches([' ', '\t', '-', '{']);
    let (key, rest) = content.split_once(':')?;
    let key = key.trim_matches(['"', '\'']);
    key.bytes().all(|byte| byte.is_ascii_alphabetic()).then_some(KeyedLine {
        indent: line.len() - content.len(),
        key,
        rest,
    })
}

/// The value of `key` before the first closing brace.
fn inline_value<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let pairs = text.split('}').next()?.split(['{', ',']).filter_map(|pair| pair.split_once(':'));
    pairs.into_iter().find(|(found, _)| found.trim().trim_matches('"') == key).map(|(_, value)| word(value))
}

fn word(text: &str) -> &str {
    let text = text.trim_start_matches([' ', '\t', '"', '\'']);
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '.')).next().unwrap_or_default()
}
