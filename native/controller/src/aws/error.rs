//! One error type for every service.

use aws_sdk_ec2::error::{ProvideErrorMetadata, SdkError};

const THROTTLES: [&str; 5] = [
    "RequestLimitExceeded",
    "Throttling",
    "ThrottlingException",
    "RequestThrottled",
    "TooManyRequestsException",
];
const DENIALS: [&str; 3] = ["UnauthorizedOperation", "AccessDenied", "AccessDeniedException"];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The call that failed, or that was being prepared.
    pub action: &'static str,
    /// AWS's code, or a reason in CamelCase where the fault was found before any call.
    pub code: Option<String>,
    message: String,
    transient: bool,
}

impl Error {
    pub(crate) fn own(action: &'static str, reason: &str, message: impl Into<String>) -> Self {
        Self { action, code: Some(reason.into()), message: message.into(), transient: false }
    }

    /// Whether the same call may succeed later. A write that failed this way may have taken effect.
    pub fn is_transient(&self) -> bool {
        self.transient
    }

    /// Whether the caller's IAM policy forbids the call.
    pub fn is_denied(&self) -> bool {
        DENIALS.iter().any(|code| self.is(code))
    }

    pub fn is(&self, code: &str) -> bool {
        self.code.as_deref() == Some(code)
    }

    /// The code in the form that a condition's reason must have.
    pub fn reason(&self) -> String {
        self.code.as_deref().map_or_else(|| "NoReply".into(), reason)
    }
}

pub(super) fn reason(code: &str) -> String {
    let reason: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
    if reason.starts_with(char::is_alphabetic) { reason } else { format!("Error{reason}") }
}

pub(crate) trait During<T>: Sized {
    fn during(self, action: &'static str) -> Result<T, Error>;

    /// `None` if the call failed with this code.
    fn unless(self, action: &'static str, code: &str) -> Result<Option<T>, Error> {
        match self.during(action) {
            Err(error) if error.is(code) => Ok(None),
            other => other.map(Some),
        }
    }
}

impl<T, E: ProvideErrorMetadata + std::error::Error + 'static> During<T> for Result<T, SdkError<E>> {
    fn during(self, action: &'static str) -> Result<T, Error> {
        self.map_err(|error| {
            let status = error.raw_response().map(|reply| reply.status().as_u16());
            let code = error.code().map(String::from);
            let (message, transient) = match &code {
                Some(code) => (
                    format!("{action} failed with {code}: {}", error.message().unwrap_or("no message")),
                    !matches!(status, Some(400..500)) || THROTTLES.contains(&code.as_str()),
                ),
                None => (format!("{action} failed: {}", causes(&error, status)), true),
            };
            Error { action, code, message: format!("{}.", message.trim_end_matches(['.', ' '])), transient }
        })
    }
}

/// The SDK's outer errors say little, such as "dispatch failure: io error".
fn causes(error: &(dyn std::error::Error + 'static), status: Option<u16>) -> String {
    let mut causes =
        Vec::from_iter(std::iter::successors(Some(error), |it| it.source()).map(ToString::to_string));
    causes.dedup();
    let mut causes = causes.split_off(causes.len().saturating_sub(2));
    causes.extend(status.map(|status| format!("HTTP status {status}")));
    causes.join(": ")
}
