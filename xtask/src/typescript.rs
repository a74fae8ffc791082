//! Writes the TypeScript types of the engine's options and reports, from the Rust ones.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use dryfit_engine::report::{Consolidation, Diff, Explanation, Fixed, Plan, TypeList};
use dryfit_engine::vocabulary::Vocabulary;
use dryfit_engine::{Export, Options, Query, catalog};
use ts_rs::{Config, TS, TypeVisitor};

use crate::shell;

pub fn write() -> Result<()> {
    // The reports cross as JSON, which has no bigint.
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_type: BTreeMap::new() };
    all.visit::<Options>();
    all.visit::<Query>();
    all.visit::<Plan>();
    all.visit::<Explanation>();
    all.visit::<TypeList>();
    all.visit::<Fixed>();
    all.visit::<Consolidation>();
    all.visit::<Diff>();
    all.visit::<Export>();
    all.visit::<Vocabulary>();
    all.visit::<catalog::Region>();
    let text: String = all.by_type.into_values().collect();
    let file = shell::root().join("wasm-pkg/generated/reports.ts");
    Ok(fs::write(file, format!("// Generated from the engine's Rust types.\n{text}"))?)
}

/// Of the types visited, and of all that they hold.
struct Declarations {
    config: Config,
    /// By the path in Rust, so that two types of one name are an error from `tsc`.
    by_type: BTreeMap<&'static str, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let path = std::any::type_name::<T>();
        // Lists, maps and numbers have no declaration of their own.
        if T::output_path().is_some() && !self.by_type.contains_key(path) {
            let (docs, declaration) = (T::docs().unwrap_or_default(), T::decl(&self.config));
            self.by_type.insert(path, format!("\n{docs}export {declaration}\n"));
            T::visit_dependencies(self);
        }
    }
}
