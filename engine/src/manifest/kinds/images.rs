//! A node class's image family and terms.

use alloc::format;
use alloc::vec::Vec;

use super::selector_terms::{IMAGES, IMAGES_BETA};
use crate::base::origin::At;
use crate::base::remedy::{Intent, Literal, Remedy};
use crate::manifest::field::{Field, alternatives};
use crate::manifest::guess;
use crate::manifest::model::{AmiFamily, ApiVersion, NodeClass};

const ALIASES: [(&str, AmiFamily); 6] = [
    ("al2", AmiFamily::Al2),
    ("al2023", AmiFamily::Al2023),
    ("bottlerocket", AmiFamily::Bottlerocket),
    ("windows2019", AmiFamily::Windows2019),
    ("windows2022", AmiFamily::Windows2022),
    ("windows2025", AmiFamily::Windows2025),
];
const LONGEST_ALIAS: usize = 30;

pub fn ami_family(field: Field, api: ApiVersion) -> Option<At<AmiFamily>> {
    use AmiFamily::{Al2, Al2023, Bottlerocket, Custom, Ubuntu, Windows2019, Windows2022, Windows2025};
    let families: &[AmiFamily] = match api {
        ApiVersion::V1 => &[Al2, Al2023, Bottlerocket, Custom, Windows2019, Windows2022, Windows2025],
        ApiVersion::V1beta1 => &[Al2, Al2023, Bottlerocket, Ubuntu, Custom, Windows2019, Windows2022],
        ApiVersion::V1alpha5 => &[Al2, Bottlerocket, Ubuntu, Custom, Windows2019, Windows2022],
    };
    let choices: Vec<_> = families.iter().map(|&family| (family.as_str(), family)).collect();
    field.choice(&choices).map(|family| field.at(family))
}

pub fn read(spec: Field, class: &mut NodeClass) {
    let v1 = class.api.value == ApiVersion::V1;
    let (list, field) = (spec.get("amiSelectorTerms"), spec.get("amiFamily"));
    let terms = if v1 { IMAGES } else { IMAGES_BETA }.read(list).len();
    let alias = list.items().find_map(|term| term.get("alias").present()).filter(|_| v1);
    let aliased = alias.and_then(alias_family);
    let written = ami_family(field, class.api.value);

    if alias.is_some() && terms > 1 {
        list.fault("invalid-value", &format!("has {terms} terms, but an alias must be the only one"));
    }
    if let (Some(written), Some(aliased)) = (written, aliased)
        && ![aliased.value, AmiFamily::Custom].contains(&written.value)
    {
        let name = aliased.value.as_str();
        field
            .invalid(&format!("{name} or Custom, to go with the alias"))
            .and_at(aliased.origin)
            .mended_by([Remedy { intent: Intent::Replaced, ..field.set(name) }]);
    }
    if alias.is_none() && terms > 0 {
        class.custom_images = Some(list.origin());
        field.required();
    } else if !v1 && spec.is_present() {
        field.expected();
    }
    let family = written.map(|family| family.value);
    if spec.is_present() && (v1 || family == Some(AmiFamily::Custom)) {
        let alias = ALIASES.iter().find(|(_, known)| Some(*known) == family);
        let term = alias.map(|(name, _)| Literal::map([("alias", format!("{name}@latest").into())]));
        list.expected_like(term.map(|term| Literal::list([term])));
    }
    let default = if v1 { AmiFamily::Al2023 } else { AmiFamily::Al2 };
    class.ami_family = written.or(aliased).unwrap_or(At::new(default, class.meta.origin));
}

fn alias_family(alias: Field) -> Option<At<AmiFamily>> {
    let text = alias.str()?;
    let (name, version) = text.split_once(['@', ':']).unwrap_or((text, ""));
    let is_well_formed = text[name.len()..].starts_with('@') && !version.is_empty();
    match ALIASES.iter().find(|(known, _)| *known == name && is_well_formed) {
        Some(_) if name.starts_with("windows") && version != "latest" => {
            let latest = format!("{name}@latest");
            alias
                .invalid(&latest)
                .mended_by([Remedy { intent: Intent::Replaced, ..alias.set(&*latest) }])
                .none()
        }
        Some(_) if text.chars().count() > LONGEST_ALIAS => {
            alias.invalid(&format!("at most {LONGEST_ALIAS} characters long")).none()
        }
        Some(&(_, family)) => Some(alias.at(family)),
        None => {
            let names = ALIASES.map(|(name, _)| name);
            let version = if version.is_empty() { "latest" } else { version };
            let meant = guess::choice(name, &names).map(|name| alias.set(format!("{name}@{version}")));
            let families = alternatives(&names);
            alias
                .invalid(&format!("family@version, as in al2023@latest, with the family {families}"))
                .mended_by(meant)
                .none()
        }
    }
}
