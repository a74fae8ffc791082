//! A launch that EC2 refused, by its error code or by the reason on a NodeClaim's condition.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::cursor::Cursor;
use super::{Reading, is_output, stock};
use crate::base::order::Order;
use crate::logs::message::{LaunchFault, Said, Stock};
use crate::logs::text::Record;

const MOST_DETAILS: usize = 12;

/// Other spellings of each fault: the reason on a condition, and the words of its message.
const SPELLINGS: [(&str, &str); 12] = [
    ("VCPULimitExceeded", "VcpuLimitExceeded"),
    ("exceed your VCPU quota", "VcpuLimitExceeded"),
    ("SpotQuotaExceeded", "MaxSpotInstanceCountExceeded"),
    ("exceed your spot instance quota", "MaxSpotInstanceCountExceeded"),
    ("FleetQuotaExceeded", "MaxFleetCountExceeded"),
    ("not enough free IP addresses", "InsufficientFreeAddressesInSubnet"),
    ("InstanceProfileNameInvalid", "iamInstanceProfile.name is invalid"),
    ("Invalid IAM Instance Profile", "iamInstanceProfile.name is invalid"),
    ("SpotSLRCreationFailed", "ServiceLinkedRoleCreationNotPermitted"),
    ("Unsupported:", "is not supported in your requested Availability Zone"),
    ("no capacity offerings are currently available", "all requested instance types were unavailable"),
    ("is not authorized to perform", "UnauthorizedOperation"),
];

pub fn read(record: &Record) -> Option<Reading> {
    let text = record.flat.text.as_str();
    let openings =
        ["launching nodeclaim", "launching machine", "insufficient capacity, ", "with fleet error(s)"];
    let opening = openings.iter().filter_map(|it| text.find(it).map(|start| start..start + it.len()));
    let opening = opening.min_by_key(|it| it.start);
    let (mut faults, mut range) = (Vec::new(), opening.clone());
    let mut words = String::from("launching nodeclaim");
    for kind in stock::LAUNCH_FAULTS {
        let others = SPELLINGS.iter().filter(|(_, phrase)| *phrase == kind.phrase).map(|&(other, _)| other);
        let mut found = [kind.phrase].into_iter().chain(others).filter_map(|it| Cursor::after(text, it));
        let is_message = |(_, after): &(usize, Cursor)| {
            opening.is_some()
                || is_output(record)
                || after.rest().starts_with(": ")
                || text.contains("Value (")
        };
        // Any AWS client can be refused or throttled, so these count only in a launch.
        let is_general = ["UnauthorizedOperation", "RequestLimitExceeded"].contains(&kind.phrase);
        let Some((start, after)) = found.find(is_message).filter(|_| opening.is_some() || !is_general) else {
            continue;
        };
        range = Some(range.map_or(start..after.at, |it| it.start.min(start)..it.end.max(after.at)));
        words.extend([if faults.is_empty() { ", " } else { "; " }, kind.phrase]);
        faults.push(LaunchFault { kind, details: details(kind, text, &mut words) });
    }
    if faults.is_empty() {
        let (_, mut cursor) =
            ["with fleet error(s), ", "api error "].iter().find_map(|it| Cursor::after(text, it))?;
        let code = cursor.word().filter(|_| cursor.eat(":"));
        range = range.map(|it| it.start..it.end.max(cursor.at));
        words.extend([", with fleet error(s), ", code.unwrap_or_default(), ":"]);
        faults.push(LaunchFault {
            kind: &stock::OTHER_LAUNCH_FAULT,
            details: code.into_iter().map(String::from).collect(),
        });
    }
    Some(Reading::new(Said::LaunchFailed { pool: record.subject.pool.clone(), faults }, range?, words))
}

/// Adds the phrase that cites each to `words`.
fn details(kind: &Stock, text: &str, words: &mut String) -> Vec<String> {
    let each = |opening: &'static str, read: fn(&mut Cursor) -> Option<String>| {
        text.match_indices(opening).filter_map(move |(at, _)| {
            let mut cursor = Cursor::new(&text[at + opening.len()..]);
            Some((read(&mut cursor)?, &text[at..at + opening.len() + cursor.at]))
        })
    };
    let found = match kind.phrase {
        "InsufficientInstanceCapacity" => each("do not have sufficient ", |it| {
            let name = it.word().filter(|_| it.eat(" capacity"))?;
            let zone = it.eat(" in the Availability Zone you requested (").then(|| it.word()).flatten();
            Some(zone.filter(|_| it.eat(")")).map_or(name.into(), |zone| format!("{name} in {zone}")))
        }),
        "is not supported in your requested Availability Zone" => each("requested instance type (", |it| {
            let name =
                it.word().filter(|_| it.eat(") is not supported in your requested Availability Zone ("))?;
            Some(format!("{name} in {}", it.word().filter(|_| it.eat(")"))?))
        }),
        "VcpuLimitExceeded" => each("vCPU limit of ", |it| {
            Some(format!("a limit of {} vCPUs", it.number::<u32>().filter(|_| it.eat(" "))?))
        }),
        "InsufficientFreeAddressesInSubnet" => each("subnet-", |it| {
            Some(format!("subnet-{}", it.word().filter(|_| it.rest() != "\n")?.trim_end_matches('.')))
        }),
        "iamInstanceProfile.name is invalid" => each("Value (", |it| {
            let name = it
                .rest()
                .get(..it.rest().len().min(256))?
                .split_once(") for parameter iamInstanceProfile")?
                .0;
            (!name.is_empty() && !name.contains(' ')).then(|| name.into())
        }),
        _ => return Vec::new(),
    };
    let mut details = Vec::new();
    for (detail, phrase) in found.take(MOST_DETAILS) {
        // A role's name is the account's own, here as in a node class.
        let phrase =
            if phrase == "Value (" { "Value (redacted) for parameter iamInstanceProfile" } else { phrase };
        words.extend([", ", phrase]);
        details.push(detail);
    }
    // EC2 lists its errors in any order.
    details.order();
    details.dedup();
    details
}
