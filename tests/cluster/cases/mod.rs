pub mod advice;
pub mod chart;
pub mod command_line;
pub mod faults;
pub mod launches;
pub mod removal;
