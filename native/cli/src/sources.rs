//! Reads the files, folders and standard input that a call names.

use std::collections::HashSet;
use std::fs;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use dryfit_engine::Source;
use walkdir::{DirEntry, WalkDir};

const STDIN: &str = "-";
const STDIN_NAME: &str = "<stdin>";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// As [`read`], but with no input it reads a piped standard input.
pub fn read_or_stdin(inputs: &[PathBuf]) -> Result<Vec<Source>> {
    if !inputs.is_empty() {
        return read(inputs);
    }
    ensure!(
        !io::stdin().is_terminal(),
        "No input. Name files or folders, pipe manifests in, or give - to paste them:\n  \
         dryfit plan nodepool.yaml app.yaml\n  helm template . | dryfit plan"
    );
    read(&[STDIN.into()])
}

/// In the order given. A file that is named twice is read once.
pub fn read(inputs: &[PathBuf]) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    let mut seen = HashSet::new();
    for input in inputs {
        if input.as_os_str() == STDIN {
            if seen.insert(input.clone()) {
                sources.push(Source::new(STDIN_NAME, read_stdin()?));
            }
            continue;
        }
        let files = if input.is_dir() { manifests_in(input)? } else { vec![input.clone()] };
        for file in files {
            if seen.insert(fs::canonicalize(&file).unwrap_or_else(|_| file.clone())) {
                sources.push(Source::new(file.to_string_lossy(), read_file(&file)?));
            }
        }
    }
    Ok(sources)
}

pub fn read_file(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("Cannot read {}", path.display()))?;
    decode(bytes, &path.to_string_lossy())
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).context("Cannot read standard input")?;
    decode(bytes, STDIN_NAME)
}

fn decode(bytes: Vec<u8>, name: &str) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| match error.as_bytes() {
        // What `>` writes in Windows PowerShell.
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => anyhow!("{name} is UTF-16. Save it as UTF-8."),
        bytes => {
            let valid = &bytes[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
            anyhow!("{name}:{line}: this line is not UTF-8 text. Save the file as UTF-8.")
        }
    })
}

/// Hidden entries are skipped: `.git` and `.github` hold no manifests.
fn manifests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let visible = |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        let path = entry.map_err(|error| anyhow!("Cannot read {}: {error}", folder.display()))?.into_path();
        let extension = path.extension().unwrap_or_default();
        if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !path.is_dir() {
            files.push(path);
        }
    }
    ensure!(!files.is_empty(), "The folder {} holds no .yaml, .yml or .json file.", folder.display());
    Ok(files)
}
