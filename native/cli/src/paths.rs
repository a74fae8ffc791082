//! A file's name as another tool needs it: from the working directory, or from the repository's root.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// With links resolved, since neither Git nor `patch` goes through one.
pub fn from_here(path: &Path) -> PathBuf {
    let relative = || pathdiff::diff_paths(fs::canonicalize(path).ok()?, fs::canonicalize(".").ok()?);
    relative().unwrap_or_else(|| path.into())
}

/// Outside a repository, from the working directory. A file that is not under either is absolute.
pub fn from_repository(path: &Path) -> PathBuf {
    let (Ok(path), Ok(here)) = (fs::canonicalize(path), fs::canonicalize(".")) else { return path.into() };
    let root = here.ancestors().find(|folder| is_repository(folder)).unwrap_or(&here);
    path.strip_prefix(root).unwrap_or(&path).into()
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
