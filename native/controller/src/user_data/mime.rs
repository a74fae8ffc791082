//! The multipart archives that cloud-init and nodeadm read.

use mail_parser::{MessageParser, PartType};

use super::Error;

pub const SHELL: &str = "text/x-shellscript; charset=\"us-ascii\"";

/// A part, as its headers, a blank line and its body.
pub fn part(content_type: &str, body: &str) -> String {
    format!("Content-Type: {content_type}\n\n{body}")
}

/// The user's parts, then the generated one. `content_type` names user text that is not an archive.
pub fn archive(
    custom: &str,
    content_type: fn(&str) -> &'static str,
    generated: String,
) -> Result<String, Error> {
    let custom = custom.replace('\r', "");
    let start = custom.trim_start();
    let mut parts = if start.starts_with("MIME-Version:") || start.starts_with("Content-Type:") {
        split(start).ok_or(Error::Mime)?
    } else {
        Vec::from_iter((!start.is_empty()).then(|| part(content_type(&custom), &custom)))
    };
    parts.push(generated);

    let mut boundary = String::from("//");
    for number in 1.. {
        if !parts.iter().any(|part| part.contains(&format!("--{boundary}"))) {
            break;
        }
        boundary = format!("part-{number}");
    }
    let body: String = parts.iter().map(|part| format!("--{boundary}\n{part}\n")).collect();
    Ok(format!(
        "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"{boundary}\"\n\n{body}--{boundary}--\n"
    ))
}

/// Each part is kept as it was written, so that an encoded one still decodes.
fn split(text: &str) -> Option<Vec<String>> {
    let message = MessageParser::default().parse(text)?;
    let PartType::Multipart(ids) = &message.parts.first()?.body else { return None };
    let written = |id: &u32| {
        let part = message.parts.get(*id as usize)?;
        text.get(part.offset_header as usize..part.offset_end as usize).map(String::from)
    };
    ids.iter().map(written).collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty())
}
