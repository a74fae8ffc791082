//! `dryfit-controller snapshot`, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

use dryfit_engine::catalog::Catalog;
use serde_json::json;

use crate::account::*;
use crate::prices::small;

/// Whether it succeeded, and all that it printed.
fn snapshot(account: &Account, folder: &Path, arguments: &str) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dryfit-controller"));
    command.current_dir(folder).env_clear().env("HOME", folder).envs([
        ("AWS_ENDPOINT_URL", account.server().endpoint.as_str()),
        ("AWS_ACCESS_KEY_ID", account.access_key.as_str()),
        ("AWS_SECRET_ACCESS_KEY", "local"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("AWS_RETRY_DELAY", "1ms"),
    ]);
    let output = command.arg("snapshot").args(arguments.split(' ')).output().unwrap();
    (output.status.success(), String::from_utf8([output.stderr, output.stdout].concat()).unwrap())
}

#[test]
fn a_snapshot_is_written_refreshed_and_never_spoilt() {
    let account =
        account! {"scenario": small("cn-north-1", json!([{"instanceType": "m5.large", "price": 9}]))};
    let folder = tempfile::tempdir().unwrap();
    let run = || snapshot(&account, folder.path(), "--region cn-north-1 --out live.txt");
    let read = || fs::read_to_string(folder.path().join("live.txt")).unwrap();

    let (succeeded, printed) = run();
    assert!(succeeded, "{printed}");
    let types = Catalog::parse(&read()).unwrap().types.len();
    for part in [
        "Instance types",
        "Spot prices",
        &format!("Wrote live.txt: {types} types in 4 zones of cn-north-1. Prices in CNY"),
    ] {
        assert_has(&printed, part);
    }
    account.deny("GetProducts");
    let (succeeded, printed) = run();
    assert!(succeeded, "{printed}");
    assert_has(&printed, "warning: On-demand prices in cn-north-1 are estimates. GetProducts failed");
    assert_has(&read(), "m5.large\taz1,az2,az4\t-\t9\t~9\n");

    let good = read();
    account.deny("DescribeInstanceTypeOfferings");
    let (succeeded, printed) = run();
    assert_has(
        &printed,
        "live.txt is left as it is: DescribeInstanceTypeOfferings failed with UnauthorizedOperation",
    );
    assert!(!succeeded && read() == good);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_wrong_call_is_refused_before_aws_is_asked() {
    let account = account! {};
    let folder = tempfile::tempdir().unwrap();
    let files =
        [("notes.txt", "mine".into()), ("other.txt", Catalog::builtin("me-south-1").unwrap().to_string())];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    for (arguments, why) in [
        ("--region eu-north-1 --out notes.txt", "does not read as a snapshot"),
        ("--region eu-north-1 --out other.txt", "it is a snapshot of me-south-1"),
        ("--region eu-north-1 --out .", "not a regular file"),
        ("--region eu-north-1 --out no/such.txt", "its folder does not exist"),
        ("--region eu-north-1a --out new.txt", "\"eu-north-1a\" is not a region"),
        ("--out new.txt", "give --region"),
    ] {
        let (succeeded, printed) = snapshot(&account, folder.path(), arguments);
        assert!(!succeeded, "{arguments}");
        assert_has(&printed, why);
    }
    assert!(files.iter().all(|(name, text)| fs::read_to_string(folder.path().join(name)).unwrap() == *text));
    assert_eq!((fs::read_dir(folder.path()).unwrap().count(), account.get("calls").len()), (2, 0));
}
