//! Replaces files so that each holds its old text or its new one, whatever goes wrong.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::encoding::encode_like;

pub struct Replacement<'a> {
    pub path: &'a Path,
    /// What the file held when it was read.
    pub old: &'a str,
    pub new: &'a str,
}

/// One fix can span files, so none is replaced until all are ready.
pub fn all(replacements: &[Replacement]) -> Result<()> {
    let untouched =
        |it: &Replacement| format!("No file was changed, since {} cannot be replaced", it.path.display());
    let staged = replacements.iter().map(|it| stage(it).with_context(|| untouched(it)));
    let staged: Vec<_> = staged.collect::<Result<_>>()?;
    for it in replacements {
        ensure_unchanged(it).with_context(|| untouched(it))?;
    }
    for (done, (file, target)) in staged.into_iter().enumerate() {
        file.persist(target).map_err(|error| error.error).with_context(|| {
            let names: Vec<_> = replacements.iter().map(|it| it.path.to_string_lossy()).collect();
            match done {
                0 => untouched(&replacements[0]),
                _ => format!("Wrote {}, but cannot replace {}", names[..done].join(", "), names[done]),
            }
        })?;
    }
    Ok(())
}

/// The new text in a file beside the real one, since a rename is atomic only within a file system.
fn stage(replacement: &Replacement) -> Result<(NamedTempFile, PathBuf)> {
    let metadata = fs::metadata(replacement.path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    let target = fs::canonicalize(replacement.path)?;
    let folder = target.parent().context("it is in no folder")?;
    let mut file = tempfile::Builder::new().prefix(".dryfit-").tempfile_in(folder)?;
    file.write_all(&encode_like(&fs::read(&target)?, replacement.new))?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(&file, Some(metadata.uid()), None);
        let _ = fchown(&file, None, Some(metadata.gid()));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    file.as_file().sync_all()?;
    Ok((file, target))
}

fn ensure_unchanged(replacement: &Replacement) -> Result<()> {
    let now = fs::read(replacement.path)?;
    ensure!(now == encode_like(&now, replacement.old), "it has changed since it was read");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_stops_every_write() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["a", "b"].map(|name| folder.path().join(name));
        fs::write(&first, "old").unwrap();
        fs::write(&second, "edited").unwrap();
        let error =
            all(&[&first, &second].map(|path| Replacement { path, old: "old", new: "new" })).unwrap_err();
        assert!(format!("{error:#}").contains("changed since it was read"), "{error:#}");
        assert_eq!([first, second].map(|path| fs::read_to_string(path).unwrap()), ["old", "edited"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
