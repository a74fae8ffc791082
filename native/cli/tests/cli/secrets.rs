//! Canaries in `env`, `args`, `userData`, Secrets and ConfigMaps reach no report and no export.

use crate::{Folder, items, piped, stuck, working};

const CANARY: &str = "canary";
const PRIVATE: &str = include_str!("secrets.yaml");
const COMMANDS: [&str; 5] = ["plan", "plan -o json", "plan -o sarif", "plan -o github", "export"];

#[track_caller]
fn assert_no_canary(commands: &[&str], text: &str) {
    let folder = Folder::with(&[("new.yaml", text.as_bytes()), ("old.yaml", working().as_bytes())]);
    for command in commands {
        let run = folder.run(&format!("{command} new.yaml"), "");
        // `fix` prints the user's own file, and its report on standard error.
        let shown = if *command == "fix" { run.stderr } else { run.stdout + &run.stderr };
        assert!(
            !shown.is_empty() && !shown.to_lowercase().contains(CANARY),
            "{command}:\n{shown}\nof:\n{text}"
        );
    }
}

#[test]
fn no_command_shows_them() {
    let text = format!("{}---\n{}", stuck(), PRIVATE.replace("cpu: 1}", "cpu: lots}"));
    assert_no_canary(&COMMANDS, &text);
    let diffs = ["diff old.yaml", "diff old.yaml -o json", "diff old.yaml -o markdown"];
    assert_no_canary(
        &[&diffs[..], &["explain", "explain -o json", "types", "plan --trace", "fix"]].concat(),
        &text,
    );
}

/// Each slip is made on one line at a time, of every document.
#[test]
fn no_slip_on_any_line_shows_them() {
    let slips: [fn(&str) -> String; 9] = [
        |line| format!("{line}\n{line}"),
        |line| format!("{line}: ["),
        |line| format!("\t{line}"),
        |line| format!("  {line}"),
        |line| line.replacen("  ", "", 1),
        |line| line.trim_start().into(),
        |line| line.replacen(": ", ": *", 1),
        |line| line.replacen(": ", ": \"", 1),
        |line| line.replacen("- ", "  ", 1),
    ];
    for document in PRIVATE.split("---\n") {
        let lines: Vec<&str> = document.lines().collect();
        let copy = |slip: fn(&str) -> String, at: usize| {
            let slipped = slip(lines[at]);
            [&lines[..at], &[&slipped], &lines[at + 1..]].concat().join("\n") + "\n---\n"
        };
        for slip in slips {
            let copies: Vec<String> = (0..lines.len()).map(|at| copy(slip, at)).collect();
            assert_no_canary(&["plan -o json", "export"], &(copies.concat() + &working()));
            // Text shows only the first dozen errors.
            copies.chunks(6).for_each(|some| assert_no_canary(&["plan"], &some.concat()));
        }
    }
}

#[test]
fn a_fix_that_moves_them_has_edits_that_do_not_repeat_them() {
    let text = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    spec: {}\n  \
                containers:\n  - name: main\n    env:\n    - {name: KEY, value: canary}\n";
    assert_no_canary(&[&COMMANDS[..], &["fix"]].concat(), text);
    assert!(!items(&piped("plan -o json", text).json()["findings"][0]["fixes"][0]["edits"]).is_empty());
    let fixed = piped("fix", text);
    assert_eq!((fixed.status, fixed.stdout.contains(CANARY)), (0, true));
}

#[test]
fn an_export_plans_and_says_what_it_could_not_read() {
    let export = piped("export", &working());
    assert_eq!((export.status, export.stderr.as_str()), (0, ""));
    assert_eq!(piped("plan -o json", &export.stdout).json()["summary"]["scheduled"], 3);
    let partial = piped("export", &format!("{}---\nkind: Pod\nmetadata: a: b", working()));
    assert_eq!((partial.status, &partial.stdout), (1, &export.stdout));
    assert!(partial.stderr.contains("yaml-syntax"), "{partial:?}");
    let logged =
        piped("export", include_str!("../../../../tests/cases/paste-report-with-pool-and-log/input.yaml"));
    assert!(logged.status == 0 && logged.stdout.contains("kind: Message"), "{logged:?}");
    piped("export", "{apiVersion: v1, kind: Service, metadata: {name: web}}")
        .assert_refused(&["Nothing to export"]);
}
