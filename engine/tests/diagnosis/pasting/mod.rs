//! Every form of a text gets the answer, the locations and the fixes of the clean one.

mod forms;
mod fragments;
mod objects;
mod templates;

use dryfit_engine::report::{Fixed, Location, Plan};
use dryfit_engine::{Effort, Input, Options, Source};
use serde_json::{Value, json};

use self::forms::FORMS;
use crate::support::{CONFIGURATIONS, catalog, in_parallel, plan, seeds};

const REGION: &str = "us-west-2";
/// What a form may add to the findings.
const OF_FORMS: [&str; 3] = ["text-repaired", "missing-separator", "placeholders"];

/// Its fixes rename a key, quote a value, and move lines from one place to another.
const FAULTY: &str = "---
apiVersion: v1
kind: Pod
metadata:
  name: faulty
  labels:
    tier: 1
spec:
  tolerashions:
    - operator: Exists
  containers:
    - name: main
      requests:
        cpu: \"100m\"
        memory: 64MB
";

fn fix(text: &str) -> Fixed {
    let mut options = Options::default();
    (options.region, options.fixes) = (Some(REGION.into()), Effort::None);
    dryfit_engine::fix(Input::read(&[Source::new("input.yaml", text)]), catalog(REGION), &options, true)
        .unwrap()
}

/// The letters and digits that a location starts with, found by its line and column.
fn shown(text: &str, at: &Location) -> String {
    let lines = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let line: String =
        lines.lines().nth(at.line as usize - 1).unwrap().chars().skip(at.column as usize - 1).collect();
    let span = &text[at.start as usize..at.end as usize];
    assert!(line.starts_with(span.split(['\r', '\n']).next().unwrap()), "{at:?}");
    span.chars().filter(char::is_ascii_alphanumeric).collect()
}

fn answer(text: &str, plan: &Plan) -> Value {
    let findings = plan.findings.iter().filter(|it| !OF_FORMS.contains(&&*it.code)).map(|finding| {
        // A template has other text in its values, and JSON sorts keys and drops comments.
        let place = |at: &Location| {
            let key = at.path.rsplit('.').next().filter(|it| !it.ends_with(']') && !it.contains('/'));
            let (key, shown) = (key.unwrap_or_default(), shown(text, at));
            json!([
                at.object,
                at.path,
                shown.starts_with(key),
                (shown.len() < 16 && !key.is_empty()).then_some(&shown)
            ])
        };
        let mut places: Vec<String> =
            finding.locations.iter().filter(|it| !it.related).map(|it| place(it).to_string()).collect();
        places.sort();
        json!([finding.code, places]).to_string()
    });
    let mut findings: Vec<String> = findings.collect();
    findings.sort();
    json!([plan.summary, plan.nodes, findings])
}

/// The two counts share no factor, so `DRYFIT_PASTES=1450` tries each pair.
#[test]
fn each_form_plans_and_is_fixed_as_the_clean_text() {
    let seeds: Vec<u64> = seeds("DRYFIT_PASTES", CONFIGURATIONS.len() as u64).collect();
    let configurations: Vec<_> = CONFIGURATIONS.iter().enumerate().collect();
    in_parallel(&configurations, |&(position, (name, valid))| {
        let own = seeds.iter().map(|&it| it as usize).filter(|it| it % CONFIGURATIONS.len() == position);
        let forms: Vec<_> = own.map(|seed| &FORMS[seed % FORMS.len()]).collect();
        if forms.is_empty() {
            return;
        }
        let clean = format!("{valid}{FAULTY}");
        let (before, fixed) = (answer(&clean, &plan(&clean, REGION, Effort::None)), fix(&clean));
        let [mended] = &fixed.texts[..] else { panic!() };
        assert!(
            mended.contains("resources:\n        requests:\n          cpu: \"100m\"\n          memory: 64Mi"),
            "{mended}"
        );
        for form in forms {
            let text = (form.wrap)(&clean);
            let context = format!("{name}, {}:\n{text}", form.name);
            assert_eq!(answer(&text, &plan(&text, REGION, Effort::None)), before, "{context}");
            let Fixed { texts, plan: after, .. } = fix(&text);
            assert_eq!(answer(&texts[0], &after), answer(mended, &fixed.plan), "{context}");
            assert!(!form.by_line || texts[0] == (form.wrap)(mended), "{context}\n{}", texts[0]);
        }
    });
}
