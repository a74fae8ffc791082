//! The codes of text that is not a clean manifest: mangled, templated or cut down to a fragment.

codes! {
    /// The text has characters or a layout that kubectl would not read as meant.
    ///
    /// Web pages, chat and word processors put in no-break spaces, zero-width spaces, curly quotes and
    /// tabs, and people put in dots and arrows. dryfit plans the text as it seems to be meant, and points at the first place of each sort.
    ///
    /// If the text is only a paste, nothing needs doing. If it is the file that gets applied, retype
    /// those characters.
    "text-repaired",

    /// Two objects follow each other with no `---` between them.
    ///
    /// dryfit plans both. To kubectl they are one mapping with each key written twice, so it refuses
    /// the file or applies only the later object.
    ///
    /// Put a line with `---` above the one shown.
    "missing-separator",

    /// The input has placeholders, such as `${CLUSTER}`, `{{ .Values.team }}` or `<your-name>`.
    ///
    /// Each is an unknown value that equals itself and nothing else. A pool with the label
    /// `team: ${TEAM}` thus suits a pod that selects `team: ${TEAM}`.
    ///
    /// To fill one, use `--set NAME=VALUE`, or `[set]` in `dryfit.toml`.
    "placeholders",

    /// A placeholder stands where its value could change the plan.
    ///
    /// In a number, a quantity, a choice of names or the value of a well-known label, the plan does
    /// without that constraint. Elsewhere, a pod is Pending that some value of the placeholder could free.
    ///
    /// Fill it with `--set NAME=VALUE`, or render the template first.
    "placeholder-decides",

    /// A template's conditions, loops or includes decide which fields an object has.
    ///
    /// dryfit runs no template. It reads the first branch of each condition and the body of each loop
    /// once, and leaves out what `include` or `toYaml` would put in.
    ///
    /// Render the template and pipe it in: `helm template . | dryfit plan`.
    "template-logic",

    /// A value was given for a placeholder that the input does not have.
    ///
    /// The name is what stands between the marks: `CLUSTER` for `${CLUSTER}`, and `.Values.team` or `team`
    /// for `{{ .Values.team | quote }}`. Case matters.
    ///
    /// Check it against the names in the `placeholders` note.
    "unused-value",

    /// A part of an object was pasted alone, and the rest is assumed.
    ///
    /// A list of requirements becomes a NodePool, and a pod spec or a container becomes a Pod. The
    /// object is named `pasted`.
    ///
    /// Paste the whole object if it has taints, limits or replicas that matter.
    "fragment",
}
