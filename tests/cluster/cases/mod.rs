pub mod advice;
pub mod chart;
pub mod command_line;
pub mod disruption;
pub mod faults;
pub mod launches;
pub mod registration;
pub mod removal;
