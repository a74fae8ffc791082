//! Keeps what failed tests said, so that a long log can end with it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

const LINES_PER_TEST: usize = 40;

/// Runs `cargo test`, and fails with the start of each failed test's report.
pub fn run(command: &mut Command) -> Result<()> {
    let mut child = command.stdout(Stdio::piped()).spawn().context("could not start `cargo test`")?;
    let (stdout, (sender, printed)) = (child.stdout.take().expect("it is piped"), mpsc::channel());
    thread::spawn(move || {
        for line in BufReader::new(stdout).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line).into_owned();
            println!("{line}");
            let _ = sender.send(line);
        }
    });
    let status = child.wait()?;
    // A process that a test left behind may hold the pipe open.
    let lines = std::iter::from_fn(|| printed.recv_timeout(Duration::from_secs(2)).ok());
    let reports = reports(lines);
    ensure!(status.success(), "`cargo test` failed: {status}\n{}", reports.join("\n"));
    Ok(())
}

fn reports(lines: impl Iterator<Item = String>) -> Vec<String> {
    let (mut kept, mut room) = (Vec::new(), 0);
    for line in lines.filter(|it| !it.is_empty()) {
        if line.starts_with("---- ") && line.ends_with(" ----") {
            room = LINES_PER_TEST;
        } else if line == "failures:" {
            room = 0;
        }
        if room > 0 {
            kept.push(format!("{line:.300}"));
            room -= 1;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_report_is_kept_up_to_its_share() {
        let long = "more\n".repeat(100);
        let log = format!(
            "test a ... ok\n\nfailures:\n\n---- b stdout ----\n{long}\n---- c ----\nwhy\n\nfailures:\n    b\n    c\ntest d ... ok"
        );
        let kept = reports(log.lines().map(String::from));
        assert_eq!(kept[..2], ["---- b stdout ----", "more"]);
        assert_eq!(kept[LINES_PER_TEST..], ["---- c ----", "why"]);
    }

    #[cfg(unix)]
    #[test]
    fn only_the_exit_status_fails_a_run() {
        let script = |status| format!("echo '---- b ----'; echo why; exit {status}");
        run(Command::new("sh").args(["-c", &script(0)])).unwrap();
        let error = run(Command::new("sh").args(["-c", &script(1)])).unwrap_err().to_string();
        assert!(error.ends_with("\n---- b ----\nwhy"), "{error}");
    }
}
