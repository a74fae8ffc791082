//! Lays instance types out by their names: a block for each category, a row for each family and a
//! column for each size.

use std::collections::BTreeMap;

use dryfit_engine::report::TypeVerdict;

/// With the letters that begin their families' names. In this order, three columns come out even.
const CATEGORIES: [(&str, &[&str]); 8] = [
    ("General purpose", &["m", "a", "mac"]),
    ("Burstable", &["t"]),
    ("Storage", &["i", "im", "is", "d", "h"]),
    ("Compute", &["c", "hpc"]),
    ("Accelerated", &["g", "gr", "p", "inf", "trn", "dl", "f", "vt"]),
    ("Memory", &["r"]),
    ("High memory", &["x", "u", "z"]),
    ("Other", &[]),
];
const NAMED_SIZES: [(&str, &str); 6] =
    [("nano", "n"), ("micro", "µ"), ("small", "S"), ("medium", "M"), ("large", "L"), ("xlarge", "XL")];
/// The rank of a family's first bare-metal size, or of one that is not known. The next have the next ranks.
const METAL: usize = 1 << 20;

#[derive(PartialEq)]
pub struct Block {
    pub title: &'static str,
    /// The heading of each column. Those after the first for bare metal have none.
    pub sizes: Vec<String>,
    pub families: Vec<Family>,
}

#[derive(PartialEq)]
pub struct Family {
    pub name: String,
    /// Each type's column, and its position among all types. From left to right.
    pub cells: Vec<(usize, usize)>,
}

/// The families that have a type that `passes`. Columns are those of all types, so that a search moves none.
pub fn blocks(types: &[TypeVerdict], passes: &[bool]) -> Vec<Block> {
    let mut by_category: [BTreeMap<&str, Vec<(usize, usize)>>; CATEGORIES.len()] = Default::default();
    for (index, verdict) in types.iter().enumerate() {
        let (family, size) = verdict.name.split_once('.').unwrap_or((&verdict.name, ""));
        let letters = family.split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default();
        let category =
            CATEGORIES.iter().position(|it| it.1.contains(&letters)).unwrap_or(CATEGORIES.len() - 1);
        let cells = by_category[category].entry(family).or_default();
        let rank = rank(size).unwrap_or_else(|| METAL + cells.iter().filter(|it| it.0 >= METAL).count());
        cells.insert(cells.partition_point(|it| it.0 < rank), (rank, index));
    }
    let blocks = by_category.into_iter().zip(CATEGORIES).map(|(families, (title, _))| {
        let mut ranks = Vec::new();
        for &(rank, _) in families.values().flatten() {
            ranks.binary_search(&rank).err().into_iter().for_each(|at| ranks.insert(at, rank));
        }
        let shown = families.into_iter().filter(|(_, cells)| cells.iter().any(|it| passes[it.1]));
        let families = shown.map(|(name, mut cells)| {
            cells.iter_mut().for_each(|cell| cell.0 = ranks.partition_point(|&rank| rank < cell.0));
            Family { name: name.into(), cells }
        });
        Block {
            title,
            families: families.collect(),
            sizes: ranks.iter().map(|&rank| heading(rank)).collect(),
        }
    });
    blocks.filter(|block| !block.families.is_empty()).collect()
}

fn rank(size: &str) -> Option<usize> {
    let multiple =
        || Some(NAMED_SIZES.len() + usize::from(size.strip_suffix("xlarge")?.parse::<u16>().ok()?));
    NAMED_SIZES.iter().position(|it| it.0 == size).or_else(multiple)
}

fn heading(rank: usize) -> String {
    match NAMED_SIZES.get(rank) {
        Some((_, short)) => (*short).into(),
        None if rank < METAL => (rank - NAMED_SIZES.len()).to_string(),
        None => if rank == METAL { "metal" } else { "" }.into(),
    }
}

/// The type that a key leads to from the one at `from`.
pub fn step(blocks: &[Block], from: usize, key: &str) -> Option<usize> {
    let rows: Vec<&Family> = blocks.iter().flat_map(|block| &block.families).collect();
    let (row, at) = rows
        .iter()
        .enumerate()
        .find_map(|(row, it)| Some((row, it.cells.iter().position(|it| it.1 == from)?)))?;
    let cells = &rows[row].cells;
    let nearest = |row: usize| {
        let others = rows[row.min(rows.len() - 1)].cells.iter();
        others.min_by_key(|other| other.0.abs_diff(cells[at].0))
    };
    let cell = match key {
        "ArrowLeft" => cells.get(at.saturating_sub(1)),
        "ArrowRight" => cells.get(at + 1).or(cells.last()),
        "Home" => cells.first(),
        "End" => cells.last(),
        "ArrowUp" => nearest(row.saturating_sub(1)),
        "ArrowDown" => nearest(row + 1),
        "PageUp" => nearest(row.saturating_sub(10)),
        "PageDown" => nearest(row + 10),
        _ => None,
    };
    Some(cell?.1)
}
