//! Whether findings are right: none on valid input, and the true line and a working fix on faulty input.

mod export;
mod faults;
mod layout;
mod minimal;
mod pasting;
mod planted;
mod random;
mod scenario;
mod support;
mod valid;
