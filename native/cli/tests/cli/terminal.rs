//! What may reach a terminal or a log: colour, width, escapes and secrets.

use crate::{Run, WEB, dryfit, piped, stuck, working};

const ESCAPE: char = '\u{1b}';

#[test]
fn a_pipe_gets_no_colour_unless_asked() {
    let plain = piped("plan", &stuck()).stdout;
    let coloured = piped("plan --color always", &stuck()).stdout;
    assert!(!plain.contains(ESCAPE) && coloured.contains(ESCAPE));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert!(!piped("plan --color always -o json", &stuck()).stdout.contains(ESCAPE));
}

#[test]
fn no_color_and_never_win_over_a_forced_colour() {
    let coloured = |args, no_color| {
        let run = Run::of(dryfit(args).env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color), &working());
        run.stdout.contains(ESCAPE)
    };
    assert!(coloured("plan", ""));
    assert!(!coloured("plan", "1"));
    assert!(!coloured("plan --color never", ""));
}

#[test]
fn text_fits_the_width() {
    for (command, input) in [("plan", working()), ("plan", stuck()), ("explain", stuck())] {
        let text = Run::of(dryfit(command).env("COLUMNS", "80"), &input).stdout;
        assert!(text.lines().count() > 5 && text.lines().all(|line| line.chars().count() <= 80), "{text}");
    }
}

#[test]
fn control_and_bidi_characters_are_written_out() {
    let odd = "a\u{1b}[2J\u{7}\u{7f}\u{9b}\u{202e}\u{2066}z";
    let quoted = r#""a\e[2J\a\x7f\x9b\u202e\u2066z""#;
    let input = [
        working()
            .replace("name: web", &format!("name: {quoted}"))
            .replace("name: general", &format!("name: {quoted}")),
        WEB.replace("replicas: 3", &format!("replicas: {quoted} # \u{202e}")),
        WEB.replace("replicas: 3", &format!("replicas: {odd}")),
    ];
    let input = input.join("---\n");
    // Without colour, escape sequences are stripped on the way out, which would hide a leak.
    let (region, file) = (format!("plan --region {odd}"), format!("plan {odd}"));
    for args in ["plan --trace", "explain", "types -", "plan -o json", &region, &file] {
        let run = piped(&format!("{args} --color always"), &input);
        let output = run.stdout + &run.stderr;
        assert!(output.contains("202e"), "{args}: {output}");
        assert!(!output.contains("\u{1b}[2J"), "{args}");
        assert!(!output.contains(['\u{7}', '\u{7f}', '\u{9b}', '\u{202e}', '\u{2066}']), "{args}");
    }
    assert_eq!(piped("plan -o json", &input).json()["workloads"][0]["id"], format!("shop/{odd}"));
}

#[test]
fn snippets_show_no_secret() {
    let one_line = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "job"}, "spec": {"containers": [{"name": "main", "env": [{"name": "KEY", "value": "s3cret"}], "resources": {"requests": {"cpu": "lots"}}}]}}"#;
    let secret = "apiVersion: v1\nkind: Secret\nstringData:\n  password: s3cret: x";
    let text = piped("plan", &format!("{}---\n{one_line}\n---\n{secret}", stuck())).stdout;
    assert!(text.contains("{cpu: 40, memory: 1Gi}") && text.contains(r#""cpu": "lots""#), "{text}");
    assert!(!text.contains("s3cret"), "{text}");
}
