//! A short cut through a large List as kubectl prints it, which the general parser reads slowly.
//!
//! Only one-line keys and scalars in block style are read here. Any other entry or item goes to the
//! general parser by itself, and so does the whole List if that fails, so the result is always its own.

use alloc::vec::Vec;

use super::{Entry, Error, Extent, Node, Scalar, Tree, Value, build};

const LEAST_BYTES: u32 = 1 << 20;
/// Past these, the general parser knows best.
const MOST_DEPTH: usize = 64;
const MOST_KEYS: usize = 256;
const LONGEST_KEY: usize = 512;

/// As [`build::parse`].
pub fn parse<'t>(
    text: &'t str,
    document: Extent,
    on_item: &mut dyn FnMut(Tree<'t>),
) -> Result<Tree<'t>, Error> {
    let is_large = document.end.saturating_sub(document.start) >= LEAST_BYTES;
    if is_large { short_cut(text, document, on_item) } else { build::parse(text, document, on_item) }
}

/// As [`parse`], whatever the document's size.
pub fn short_cut<'t>(
    text: &'t str,
    document: Extent,
    on_item: &mut dyn FnMut(Tree<'t>),
) -> Result<Tree<'t>, Error> {
    let mut done = 0_usize;
    let mut counted = |item| {
        done += 1;
        on_item(item);
    };
    if let Some(tree) = list(text, document, &mut counted) {
        return Ok(tree);
    }
    build::parse(text, document, &mut |item| match done.checked_sub(1) {
        Some(fewer) => done = fewer,
        None => on_item(item),
    })
}

fn list<'t>(text: &'t str, document: Extent, on_item: &mut dyn FnMut(Tree<'t>)) -> Option<Tree<'t>> {
    let (start, body) = (document.start as usize, document.of(text));
    let top = &body[..body.floor_char_boundary(1024)];
    let dash_after = |opening: &str| Some(start + top.find(opening)? + opening.len() - "- ".len());
    let first = dash_after("\nitems:\n- ").or_else(|| dash_after("\nitems:\r\n- "))?;
    let mut lines = Lines { text: &text[..document.end as usize], at: first };
    let head = lines.general(start, first)?;
    let (items, above) = head.entries().split_last().filter(|(last, _)| last.key == "items")?;
    let mut extent = Extent::new(first + 2, first);
    if !lines.rest()[2..].starts_with(char::is_alphabetic) {
        return None;
    }
    while lines.rest().starts_with("- ") {
        let start = lines.at;
        let root = lines.item(0, 0).filter(|_| lines.indent() == 0).or_else(|| lines.odd_item(start, 0))?;
        // After a comment, say, the item may go on.
        if !lines.rest().starts_with("- ") && !lines.rest().starts_with(char::is_alphabetic) {
            return None;
        }
        extent.end = root.extent.end;
        on_item(Tree { root, duplicates: Vec::new() });
    }
    let tail = lines.general(lines.at, document.end as usize)?;
    if tail.entries().is_empty() || tail.entries().iter().any(|it| head.get(&it.key).is_some()) {
        return None;
    }
    let items = Entry { node: Node { value: Value::Sequence([].into()), extent }, ..items.clone() };
    let value = Value::Mapping([above, &[items], tail.entries()].concat().into());
    Some(Tree {
        root: Node { value, extent: Extent { end: tail.extent.end, ..head.extent } },
        duplicates: Vec::new(),
    })
}

struct Lines<'t> {
    text: &'t str,
    /// Between values, the start of a line.
    at: usize,
}

impl<'t> Lines<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn indent(&self) -> usize {
        self.rest().bytes().take_while(|&byte| byte == b' ').count()
    }

    /// Without its LF or CRLF. `None` if it has anything but printable ASCII.
    fn line(&self) -> Option<&'t str> {
        let end = self.rest().bytes().position(|byte| !matches!(byte, b' '..=b'~'))?;
        matches!(self.rest().as_bytes()[end..], [b'\n', ..] | [b'\r', b'\n', ..]).then(|| &self.rest()[..end])
    }

    /// Past what is left of a [`Self::line`], and its ending.
    fn pass(&mut self, left: &str) {
        self.at += left.len();
        self.at += if self.rest().starts_with('\r') { 2 } else { 1 };
    }

    /// A part that means the same by itself: no CR without LF, nor an alias, repeated key or List in it.
    fn general(&self, start: usize, end: usize) -> Option<Node<'t>> {
        let part = &self.text[start..end];
        let is_anchor =
            |(at, _)| part[..at].ends_with([' ', '[', '{', ',', '\n']) && !part[at..].starts_with("&&");
        let is_lone = |(at, _): (usize, _)| !part[at + 1..].starts_with('\n');
        if part.match_indices('\r').any(is_lone)
            || (part.contains('*') && part.match_indices('&').any(is_anchor))
        {
            return None;
        }
        let mut streamed = false;
        let tree = build::parse(self.text, Extent::new(start, end), &mut |_| streamed = true).ok()?;
        (!streamed && tree.duplicates.is_empty()).then_some(tree.root)
    }

    /// The entry or item at `start`, with the blank and deeper lines below it.
    fn odd(&mut self, start: usize, column: usize) -> Option<Node<'t>> {
        let mut lines = self.text[start..].split_inclusive('\n');
        let first = lines.next()?;
        let is_inside =
            |line: &&str| line.trim_ascii().is_empty() || line.bytes().take(column + 1).all(|it| it == b' ');
        self.at = start + first.len() + lines.take_while(is_inside).map(str::len).sum::<usize>();
        // Cut out, its first line is in column 0, which would shift an indentation indicator.
        let header = first
            .trim_ascii_end()
            .trim_end_matches(['+', '-'])
            .trim_end_matches(|it: char| it.is_ascii_digit());
        let is_counted =
            header.ends_with(['|', '>', '+', '-']) && first[header.len()..].starts_with(char::is_numeric);
        if column > 0 && (is_counted || first.contains(" #")) {
            return None;
        }
        self.general(start, self.at).filter(|node| !self.ends_in_empty_block(node))
    }

    /// The span of a block scalar with no text depends on what follows it.
    fn ends_in_empty_block(&self, node: &Node) -> bool {
        let children = node.items().iter().chain(node.entries().iter().map(|it| &it.node));
        match children.max_by_key(|it| it.extent.end) {
            Some(last) => self.ends_in_empty_block(last),
            None => {
                node.as_str().is_some_and(|it| it.trim_ascii().is_empty())
                    && !node.extent.of(self.text).starts_with(['"', '\''])
            }
        }
    }

    fn odd_item(&mut self, dash: usize, column: usize) -> Option<Node<'t>> {
        if let [only] = self.odd(dash, column)?.items() { Some(only.clone()) } else { None }
    }

    /// From its dash, which is in `column`.
    fn item(&mut self, column: usize, depth: usize) -> Option<Node<'t>> {
        let dash = self.at;
        self.at += 2;
        match self.line() {
            Some(line) if key_of(line).is_some() => self.mapping(column + 2, depth + 1),
            line => match line.and_then(|line| self.scalar(line, column)) {
                Some(node) => Some(node),
                // Only a scalar keeps its meaning when its first line is moved.
                None => {
                    self.odd_item(dash, column).filter(|it| it.entries().is_empty() && it.items().is_empty())
                }
            },
        }
    }

    fn sequence(&mut self, column: usize, depth: usize) -> Option<Node<'t>> {
        let (start, mut items) = (self.at + column, Vec::new());
        while self.indent() == column && self.rest()[column..].starts_with("- ") {
            self.at += column;
            items.push(self.item(column, depth)?);
        }
        let extent = Extent::new(start, items.last()?.extent.end as usize);
        Some(Node { value: Value::Sequence(items.into()), extent })
    }

    /// From its first key, which is in `column`.
    fn mapping(&mut self, column: usize, depth: usize) -> Option<Node<'t>> {
        let (start, mut entries) = (self.at, Vec::<Entry>::new());
        loop {
            let entry = self.entry(column, depth)?;
            if depth > MOST_DEPTH || entries.len() > MOST_KEYS || entries.iter().any(|it| it.key == entry.key)
            {
                return None;
            }
            entries.push(entry);
            match self.indent() {
                indent if indent < column => break,
                indent if indent == column => self.at += column,
                _ => return None,
            }
        }
        let extent = Extent::new(start, entries.last()?.node.extent.end as usize);
        Some(Node { value: Value::Mapping(entries.into()), extent })
    }

    fn entry(&mut self, column: usize, depth: usize) -> Option<Entry<'t>> {
        let start = self.at;
        if let Some((line, key)) = self.line().and_then(|line| Some((line, key_of(line)?))) {
            let node = if let Some(value) = line.get(key.len() + 2..) {
                self.at += key.len() + 2;
                self.scalar(value, column)
            } else {
                self.pass(line);
                Some(self.block(column, depth + 1).filter(|_| depth <= MOST_DEPTH)?)
            };
            if let Some(node) = node {
                return Some(Entry { key: key.into(), key_start: start as u32, node });
            }
        }
        let mapping = self.odd(start, column)?;
        // A merged key, or one after an anchor or a bracket, starts elsewhere.
        let [only] = mapping.entries() else { return None };
        (only.key_start as usize == start && !self.text[start..].starts_with(':')).then(|| only.clone())
    }

    /// The collection below a key in `column`.
    fn block(&mut self, column: usize, depth: usize) -> Option<Node<'t>> {
        let indent = Some(self.indent()).filter(|_| depth <= MOST_DEPTH)?;
        if indent >= column && self.rest()[indent..].starts_with("- ") {
            let mut list = self.sequence(indent, depth)?;
            // The general parser starts a list that is not indented after its first dash.
            if indent == column {
                list.extent.start += 2;
                self.text[list.extent.start as usize..].starts_with(|it: char| it > ' ').then_some(())?;
            }
            return Some(list);
        }
        self.at += indent;
        (indent > column).then(|| self.mapping(indent, depth))?
    }

    /// `written` is the rest of the line, whose key or dash is in `column`.
    fn scalar(&mut self, written: &'t str, column: usize) -> Option<Node<'t>> {
        let extent = Extent::new(self.at, self.at + written.len());
        self.pass(written);
        if self.indent() > column || self.rest().trim_start_matches(' ').starts_with(['\n', '\r', '\t']) {
            return None;
        }
        let value = match written.as_bytes() {
            b"{}" => Value::Mapping([].into()),
            b"[]" => Value::Sequence([].into()),
            [quote @ (b'"' | b'\''), inner @ .., last]
                if last == quote && !inner.contains(quote) && !inner.contains(&b'\\') =>
            {
                Value::Scalar(Scalar::String, written[1..written.len() - 1].into())
            }
            _ if is_plain(written) => {
                Scalar::resolve(written).map_or(Value::Null, |it| Value::Scalar(it, written.into()))
            }
            _ => return None,
        };
        Some(Node { value, extent })
    }
}

fn is_plain(text: &str) -> bool {
    let bytes = text.as_bytes();
    matches!(bytes, [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'_', ..] | [b'-', b'-', b'a'..=b'z', ..])
        && !text.ends_with([':', ' '])
        && !bytes.windows(2).any(|pair| matches!(pair, b": " | b" #"))
}

/// The key that the line starts with, if it is a plain string.
fn key_of(line: &str) -> Option<&str> {
    let bytes = line.as_bytes();
    let colon =
        (0..bytes.len().min(LONGEST_KEY)).find(|&at| matches!(bytes[at..], [b':'] | [b':', b' ', ..]))?;
    Some(&line[..colon]).filter(|key| is_plain(key) && Scalar::resolve(key) == Some(Scalar::String))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ITEM: &str = r#"- kind: Pod
  metadata:
    annotations:
      applied: |
        {"a": 1}

      note: a long line
        that goes on
      "on": 'it''s'
      café: "a\tb"
    managedFields:
    - fieldsV1:
        .: {}
        k:{"name":"main"}:
          f:image: {}
      time: "2026-01-02T03:04:05Z"
  spec:
    args:
    - --port=80
    - -v
    - |
      a && b
    - '*'
    items:
      - 010
      - yes
    none: null
    empty: []
  status: a:b
"#;

    /// The items, and the List unless it is refused.
    fn read<'t>(
        text: &'t str,
        parse: impl Fn(Extent, &mut dyn FnMut(Tree<'t>)) -> Option<Tree<'t>>,
    ) -> (Vec<String>, Option<String>) {
        let mut items = Vec::new();
        let list = parse(Extent::new(0, text.len()), &mut |item| items.push(format!("{item:?}")));
        (items, list.map(|it| format!("{it:?}")))
    }

    fn list_of(items: &str) -> String {
        format!("apiVersion: v1\nitems:\n{items}kind: List\n")
    }

    #[test]
    fn an_ordinary_item_is_read_without_the_general_parser_taking_over() {
        assert!(Lines { text: ITEM, at: 0 }.item(0, 0).is_some());
        assert!(Lines { text: &ITEM.replace('\n', "\r\n"), at: 0 }.item(0, 0).is_some());
    }

    #[test]
    fn whatever_it_reads_is_what_the_general_parser_reads() {
        agrees_on_every_slip("\n");
    }

    #[test]
    fn so_it_is_with_crlf() {
        agrees_on_every_slip("\r\n");
    }

    fn agrees_on_every_slip(ending: &str) {
        let marks = [
            "", " ", "  ", "\n", "\t", "\r", ":", ": ", "- ", " #", "\"", "'", "&a ", "*a", "|2", "[", "? ",
            "<<: ", "#",
        ];
        let mut whole = 0;
        for (at, old) in ITEM.char_indices() {
            for mark in marks {
                let rest = &ITEM[at + if mark.is_empty() { old.len_utf8() } else { 0 }..];
                let text =
                    list_of(&format!("{}{mark}{rest}- kind: Node\n", &ITEM[..at])).replace('\n', ending);
                let short = read(&text, |all, on_item| list(&text, all, on_item));
                let general = read(&text, |all, on_item| build::parse(&text, all, on_item).ok());
                if short.1.is_some() {
                    assert_eq!(short, general, "{text:?}");
                    whole += 1;
                } else if general.1.is_some() {
                    assert_eq!(general.0.get(..short.0.len()), Some(&short.0[..]), "{text:?}");
                }
            }
        }
        assert!(whole > 3000, "{whole}");
    }

    #[test]
    fn a_part_that_is_cut_out_keeps_its_spans() {
        for item in ["- é: |\n", "- a:\n    é:\n      b: >+\n\n", "- |\n"] {
            let text = list_of(&format!("- kind: Node\n{item}"));
            let short = read(&text, |all, on_item| short_cut(&text, all, on_item).ok());
            assert_eq!(short, read(&text, |all, on_item| build::parse(&text, all, on_item).ok()), "{item:?}");
        }
    }

    #[test]
    fn when_the_general_parser_takes_over_no_item_comes_twice() {
        let filler = format!("- a: {}\n", "b".repeat(LEAST_BYTES as usize));
        let text = list_of(&format!("{ITEM}{filler}- &c {{d: 1}}\n- *c\n{ITEM}"));
        let both = read(&text, |all, on_item| parse(&text, all, on_item).ok());
        assert!(
            both.0.len() == 5 && both == read(&text, |all, on_item| build::parse(&text, all, on_item).ok())
        );
    }
}
