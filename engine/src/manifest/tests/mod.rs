mod bad_input;
mod documents;
mod kinds;
mod mutation;

use super::model::{Amount, Expression, Manifests};
use crate::base::origin::{Origin, Source};

const CLUSTER: &str = include_str!("cluster.yaml");

/// A text, and what was read from it.
struct Read {
    text: String,
    all: Manifests,
}

fn read(text: &str) -> Read {
    Read {
        text: text.into(),
        all: super::read(&[Source::new("input.yaml", text)], "default", Default::default()),
    }
}

impl Read {
    /// The object, the path and the text of an origin.
    fn place(&self, origin: Origin) -> (&str, &str, &str) {
        let place = self.all.origins.get(origin).expect("a real origin");
        let span = place.span.unwrap();
        (
            &self.all.symbols[place.object],
            &self.all.symbols[place.path],
            &self.text[span.start as usize..span.end as usize],
        )
    }

    fn codes(&self) -> Vec<&str> {
        self.all.findings.iter().map(|finding| finding.code).collect()
    }

    fn refused(&self) -> Vec<String> {
        let symbols = &self.all.symbols;
        self.all
            .refused
            .iter()
            .map(|refused| format!("{}/{}", &symbols[refused.kind], &symbols[refused.name]))
            .collect()
    }

    fn amounts(&self, amounts: &[Amount]) -> Vec<String> {
        amounts
            .iter()
            .map(|amount| format!("{}={}", &self.all.symbols[amount.resource], amount.quantity.to_bytes()))
            .collect()
    }

    fn expressions(&self, expressions: &[Expression]) -> Vec<String> {
        let word = |item: &Expression| {
            let values: Vec<&str> = item.values.iter().map(|value| &self.all.symbols[value.value]).collect();
            format!("{} {:?} {}", &self.all.symbols[item.key.value], item.operator, values.join(","))
        };
        expressions.iter().map(word).collect()
    }
}

fn pod(name: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers: [{{name: main}}]\n")
}
