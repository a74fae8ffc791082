//! The short cut through a List gives what the general parser gives, spans and errors included.

use dryfit_engine::fuzzing::{Error, Extent, Tree, general, short_cut};

type Parser<'t> = fn(&'t str, Extent, &mut dyn FnMut(Tree<'t>)) -> Result<Tree<'t>, Error>;

/// `items` gets a List around it, so that few mutations are spent on finding the way in.
pub fn check(items: &str) {
    let list = format!("apiVersion: v1\nitems:\n{items}\nkind: List\n");
    // Each line ending gets half of the inputs.
    let list = if items.len().is_multiple_of(2) { list } else { list.replace('\n', "\r\n") };
    assert_eq!(read(&list, short_cut), read(&list, general));
}

/// Ahead of an error, the two may hand over different numbers of items.
fn read<'t>(text: &'t str, parse: Parser<'t>) -> Result<String, String> {
    let mut items = Vec::new();
    match parse(text, Extent::new(0, text.len()), &mut |item| items.push(item)) {
        Ok(list) => Ok(format!("{items:?} {list:?}")),
        Err(error) => Err(format!("{error:?}")),
    }
}
