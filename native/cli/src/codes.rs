//! Looks up a finding's code that the user has typed.

use anyhow::{Context, Result};
use dryfit_engine::codes::{self, Code};

pub fn find(name: &str) -> Result<&'static Code> {
    codes::find(name).with_context(|| {
        let lower = name.to_lowercase();
        let distance = |it: &&Code| (!it.code.contains(&lower), strsim::damerau_levenshtein(it.code, &lower));
        let nearest = codes::all().min_by_key(distance).map_or("", |it| it.code);
        format!(
            "No finding has the code \"{name}\". The nearest is {nearest}; `dryfit codes` lists them all."
        )
    })
}
