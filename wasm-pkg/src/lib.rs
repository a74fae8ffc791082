//! The engine's types, as JavaScript classes. `ts/index.ts` is the API that users see.
//!
//! Options and reports cross as JSON text. The reports are then the command line's, byte for
//! byte, and a misspelt option is refused, where a field-by-field conversion would skip it.

#![cfg(target_arch = "wasm32")]

use std::sync::Arc;

use dryfit_engine as engine;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    // The compact build traps at once instead.
    if cfg!(panic = "abort") {
        console_error_panic_hook::set_once();
    }
}

/// The regions that have a snapshot.
#[wasm_bindgen]
pub fn regions() -> Result<JsValue, JsError> {
    Ok(serde_wasm_bindgen::to_value(engine::catalog::REGIONS)?)
}

/// What EC2 sells in one region.
#[wasm_bindgen]
pub struct Catalog(Arc<engine::Catalog>);

#[wasm_bindgen]
impl Catalog {
    #[wasm_bindgen(constructor)]
    pub fn parse(snapshot: &str) -> Result<Catalog, JsError> {
        Ok(Self(Arc::new(engine::Catalog::parse(snapshot)?)))
    }

    #[wasm_bindgen(getter)]
    pub fn region(&self) -> String {
        self.0.region.clone()
    }

    #[wasm_bindgen(getter)]
    pub fn currency(&self) -> String {
        self.0.currency.clone()
    }

    #[wasm_bindgen(getter, js_name = typeCount)]
    pub fn type_count(&self) -> usize {
        self.0.types.len()
    }

    pub fn vocabulary(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&engine::vocabulary::Vocabulary::of(self.0.clone())?)?)
    }
}

/// Manifests that have been read, and wait for their region's catalog.
#[wasm_bindgen]
pub struct Input {
    input: engine::Input,
    options: engine::Options,
}

#[wasm_bindgen]
impl Input {
    #[wasm_bindgen(constructor)]
    pub fn read(
        names: Vec<String>,
        texts: Vec<String>,
        namespace: &str,
        options: &str,
    ) -> Result<Input, JsError> {
        let options: engine::Options = from_json("options", options)?;
        if options.savings || options.packing != engine::Packing::Karpenter {
            ensure_full()?;
        }
        Ok(Self { input: engine::Input::read_with(&sources(names, texts), namespace, &options), options })
    }

    #[wasm_bindgen(getter)]
    pub fn region(&self) -> String {
        self.input.region(&self.options)
    }

    /// Consumes the input.
    pub fn simulate(self, catalog: &Catalog) -> Result<Simulation, JsError> {
        Ok(Simulation(engine::Simulation::run(self.input, catalog.0.clone(), &self.options)?))
    }

    /// Consumes the input.
    pub fn fix(self, catalog: &Catalog, assume: bool) -> Result<String, JsError> {
        ensure_full()?;
        Ok(serde_json::to_string(&engine::fix(self.input, catalog.0.clone(), &self.options, assume)?)?)
    }
}

/// A finished run. Each method gives one report, as JSON text.
#[wasm_bindgen]
pub struct Simulation(engine::Simulation);

#[wasm_bindgen]
impl Simulation {
    pub fn plan(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.plan())?)
    }

    pub fn explain(&self, query: &str) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.explain(&from_json("query", query)?)?)?)
    }

    pub fn types(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.types())?)
    }

    pub fn consolidate(&mut self, at: &str) -> Result<String, JsError> {
        ensure_full()?;
        Ok(serde_json::to_string(&self.0.consolidate(at.parse()?))?)
    }
}

#[cfg(not(dryfit_compact))]
#[wasm_bindgen]
impl Input {
    #[wasm_bindgen(getter, js_name = isEmpty)]
    pub fn is_empty(&self) -> bool {
        self.input.is_empty()
    }

    /// The name of a source that holds text, if no manifest was read.
    #[wasm_bindgen(getter, js_name = strayText)]
    pub fn stray_text(&self) -> Option<String> {
        engine::stray_text(self.input.sources()).filter(|_| self.input.is_empty()).map(|it| it.name.clone())
    }
}

#[cfg(not(dryfit_compact))]
#[wasm_bindgen]
impl Simulation {
    /// What changes from `old` to this run.
    pub fn diff(&self, old: &Simulation) -> Result<String, JsError> {
        Ok(serde_json::to_string(&engine::diff(&old.0, &self.0))?)
    }
}

/// For `time-pass.ts`, so that the benchmark times the very module that is shipped.
#[cfg(not(dryfit_compact))]
#[wasm_bindgen]
pub struct FirstPass(engine::FirstPass);

#[cfg(not(dryfit_compact))]
#[wasm_bindgen]
impl FirstPass {
    /// From a copy of the input, which can then be loaded again.
    #[wasm_bindgen(constructor)]
    pub fn load(input: &Input, catalog: &Catalog) -> FirstPass {
        Self(engine::FirstPass::load(&mut input.input.clone(), catalog.0.clone()))
    }

    pub fn solve(&self) -> Vec<usize> {
        self.0.solve().into()
    }
}

/// The manifests, with only the fields that scheduling reads.
#[wasm_bindgen(js_name = exportSources)]
pub fn export(names: Vec<String>, texts: Vec<String>, options: &str) -> Result<String, JsError> {
    let options = from_json("options", options)?;
    Ok(serde_json::to_string(&engine::export(&sources(names, texts), &options, &|_| {}))?)
}

/// Inlined, so that what follows it is left out of the compact build.
#[inline(always)]
fn ensure_full() -> Result<(), JsError> {
    if cfg!(dryfit_compact) { Err(JsError::new("this needs the full engine")) } else { Ok(()) }
}

fn sources(names: Vec<String>, texts: Vec<String>) -> Vec<engine::Source> {
    names.into_iter().zip(texts).map(|(name, text)| engine::Source::new(name, text)).collect()
}

fn from_json<T: DeserializeOwned>(what: &str, json: &str) -> Result<T, JsError> {
    serde_json::from_str(json).map_err(|error| {
        // The position is in a text that the caller never saw.
        let position = format!(" at line {} column {}", error.line(), error.column());
        JsError::new(&format!("wrong {what}: {}", error.to_string().replace(&position, "")))
    })
}
