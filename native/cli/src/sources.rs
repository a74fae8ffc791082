//! Reads the files, folders and standard input that a call names.

use std::collections::HashSet;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use dryfit_engine::Source;
use walkdir::{DirEntry, WalkDir};

use crate::bounded;
use crate::encoding::decode;

const STDIN: &str = "-";
pub const STDIN_NAME: &str = "<stdin>";
pub const CLUSTER_NAME: &str = "<cluster>";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// The texts of one call: the base files or the cluster, then the inputs in the order given.
pub struct Files {
    pub sources: Vec<Source>,
    /// For each source; standard input and the cluster have none.
    pub paths: Vec<Option<PathBuf>>,
    /// How many of the first are base files.
    pub base: usize,
}

impl Files {
    /// A file that is named twice is read once, and as an input if it is also a base file.
    pub fn read(base: &[PathBuf], inputs: &[PathBuf]) -> Result<Self> {
        let mut seen = HashSet::new();
        let inputs = list(inputs, &mut seen)?;
        let mut paths = list(base, &mut seen)?;
        let base = paths.len();
        paths.extend(inputs);
        bounded::check(paths.iter().flatten().map(PathBuf::as_path))?;
        let sources = paths.iter().map(|path| match path {
            Some(path) => Ok(Source::new(path.to_string_lossy(), read_file(path)?)),
            None => Ok(Source::new(STDIN_NAME, read_stdin()?)),
        });
        Ok(Self { sources: sources.collect::<Result<_>>()?, paths, base })
    }

    pub fn over(mut self, cluster: Source) -> Self {
        self.sources.insert(0, cluster);
        self.paths.insert(0, None);
        Self { base: self.base + 1, ..self }
    }

    /// Those that the call named.
    pub fn inputs(&self) -> &[Source] {
        &self.sources[self.base..]
    }
}

/// Whether a source's name is that of a file.
pub fn is_file(name: &str) -> bool {
    ![STDIN_NAME, CLUSTER_NAME].contains(&name)
}

pub fn is_stdin(input: &Path) -> bool {
    input.as_os_str() == STDIN
}

/// With no input, a piped standard input.
pub fn or_stdin(inputs: &[PathBuf], has_cluster: bool) -> Result<Vec<PathBuf>> {
    if !inputs.is_empty() {
        return Ok(inputs.into());
    }
    // A cluster is input enough, and a script's standard input may never close.
    if has_cluster {
        return Ok(Vec::new());
    }
    ensure!(
        !io::stdin().is_terminal(),
        "No input. Name files or folders, pipe manifests in, or give - to paste them:\n  \
         dryfit plan nodepool.yaml app.yaml\n  helm template . | dryfit plan"
    );
    Ok(vec![STDIN.into()])
}

/// Whether it is a pipe or a file, and not a terminal or the null device.
pub fn is_stdin_redirected() -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileTypeExt;
        fs::metadata("/dev/stdin").is_ok_and(|it| !it.file_type().is_char_device())
    }
    #[cfg(not(unix))]
    {
        !io::stdin().is_terminal()
    }
}

fn list(inputs: &[PathBuf], seen: &mut HashSet<PathBuf>) -> Result<Vec<Option<PathBuf>>> {
    let mut paths = Vec::new();
    for input in inputs {
        if is_stdin(input) {
            paths.extend(seen.insert(input.clone()).then_some(None));
            continue;
        }
        let files = if input.is_dir() { manifests_in(input)? } else { vec![input.clone()] };
        ensure!(!files.is_empty(), "The folder {} holds no .yaml, .yml or .json file.", input.display());
        ensure_rendered(&files)?;
        for file in files {
            if seen.insert(fs::canonicalize(&file).unwrap_or_else(|_| file.clone())) {
                paths.push(Some(file));
            }
        }
    }
    Ok(paths)
}

pub fn read_file(path: &Path) -> Result<String> {
    let bytes = bounded::file(path).with_context(|| format!("Cannot read {}", path.display()))?;
    decode(bytes, &path.to_string_lossy())
}

fn read_stdin() -> Result<String> {
    let bytes = bounded::stream(io::stdin().lock()).context("Cannot read standard input")?;
    decode(bytes, STDIN_NAME)
}

/// Charts and overlays hold YAML files, but a plan of those would not be of what gets applied.
fn ensure_rendered(files: &[PathBuf]) -> Result<()> {
    let renderer = |file: &PathBuf| {
        let (sort, command) = match file.file_name()?.to_str()? {
            "Chart.yaml" => ("a Helm chart", "helm template"),
            "kustomization.yaml" | "kustomization.yml" => ("a Kustomize source", "kubectl kustomize"),
            _ => return None,
        };
        let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        Some((folder.components().count(), folder.display().to_string(), sort, command))
    };
    let Some((_, folder, sort, command)) = files.iter().filter_map(renderer).min() else { return Ok(()) };
    let is_plain = folder.chars().all(|c| c.is_alphanumeric() || "/._-\\:".contains(c));
    let argument = if is_plain { folder.clone() } else { format!("'{}'", folder.replace('\'', r"'\''")) };
    bail!(
        "The folder {folder} is {sort}, not manifests. Render it first:\n  {command} {argument} | dryfit plan"
    )
}

/// Hidden entries are skipped: `.git` and `.github` hold no manifests.
pub fn manifests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let visible = |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        let path = entry.map_err(|error| anyhow!("Cannot read {}: {error}", folder.display()))?.into_path();
        let extension = path.extension().unwrap_or_default();
        if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) && !path.is_dir() {
            files.push(path);
        }
    }
    Ok(files)
}
