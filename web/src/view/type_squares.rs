//! The map's squares. Leptos would write every attribute of all of them for each change, and take the
//! focus from the one that has it, so these are kept by hand.

use leptos::prelude::document;
use leptos::web_sys::Element;

use super::type_grid::Block;

/// The attributes that change, and one square's values for them.
const ATTRIBUTES: [&str; 5] = ["class", "data-sign", "aria-label", "aria-selected", "tabindex"];
pub type Look = [String; ATTRIBUTES.len()];

#[derive(Default)]
pub struct Squares {
    blocks: Vec<Block>,
    /// Each with its type's position.
    drawn: Vec<(usize, Element, Look)>,
}

pub fn id(index: usize) -> String {
    format!("type-{index}")
}

pub fn index_of(square: &Element) -> Option<usize> {
    square.id().strip_prefix("type-")?.parse().ok()
}

impl Squares {
    /// Writes only what differs from the last time.
    pub fn draw(&mut self, parent: &Element, blocks: Vec<Block>, look: &dyn Fn(usize) -> Look) {
        if blocks != self.blocks {
            parent.set_text_content(None);
            self.drawn.clear();
            blocks.iter().for_each(|block| self.add_block(parent, block));
            self.blocks = blocks;
        }
        for (index, square, old) in &mut self.drawn {
            let new = look(*index);
            for ((name, new), _) in
                ATTRIBUTES.iter().zip(&new).zip(&*old).filter(|((_, new), old)| new != old)
            {
                _ = square.set_attribute(name, new);
            }
            *old = new;
        }
    }

    fn add_block(&mut self, parent: &Element, block: &Block) {
        let columns = format!("--sizes: {}", block.sizes.len());
        let attributes =
            [("class", "block"), ("role", "group"), ("aria-label", block.title), ("style", &columns)];
        let group = add(parent, "div", &attributes);
        // A square's own label names its family and size.
        let caption = |parent: &Element, class: &str, text: &str| {
            add(parent, "div", &[("class", class), ("aria-hidden", "true")]).set_text_content(Some(text));
        };
        caption(&group, "category", block.title);
        let sizes = add(&group, "div", &[("class", "sizes")]);
        caption(&sizes, "", "");
        block.sizes.iter().for_each(|size| caption(&sizes, if size.len() > 2 { "long" } else { "" }, size));
        for family in &block.families {
            let row = add(&group, "div", &[("class", "family")]);
            caption(&row, "", &family.name);
            for &(column, index) in &family.cells {
                let place = format!("grid-column: {}", column + 2);
                let square = add(&row, "span", &[("id", &id(index)), ("role", "option"), ("style", &place)]);
                self.drawn.push((index, square, Look::default()));
            }
        }
    }
}

fn add(parent: &Element, tag: &str, attributes: &[(&str, &str)]) -> Element {
    let child = document().create_element(tag).expect("the tag is valid");
    attributes.iter().for_each(|(name, value)| _ = child.set_attribute(name, value));
    _ = parent.append_child(&child);
    child
}
