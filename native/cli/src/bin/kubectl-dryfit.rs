//! kubectl runs this as `kubectl dryfit`.

fn main() -> std::process::ExitCode {
    dryfit::kubectl_plugin()
}
