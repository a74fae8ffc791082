//! The AWS side, against the local AWS of `tests/aws`.

/// An account for one test, which is skipped where there is no Python.
macro_rules! account {
    ($($settings:tt)*) => {
        match crate::account::Account::open(serde_json::json!({$($settings)*})) {
            Some(account) => account,
            None => return,
        }
    };
}

mod account;
mod classes;
mod command;
mod idempotency;
mod instances;
mod launches;
mod policies;
mod prices;
mod second_opinion;
mod user_data;
mod validation;
