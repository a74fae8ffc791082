# Not `language: rust`: pre-commit would run `cargo install` at the root, which is only a workspace.
- id: dryfit
  name: dryfit
  description: Checks that Karpenter would launch nodes for the changed manifests. Needs dryfit on PATH.
  entry: dryfit plan --allow-empty
  language: system
  types: [yaml]
  # Hidden files and folders, such as .github, hold no manifests.
  exclude: (^|/)\.
  # The files are one cluster, so they must not be dealt out to several processes.
  require_serial: true
