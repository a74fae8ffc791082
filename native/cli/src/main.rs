fn main() -> std::process::ExitCode {
    dryfit::main()
}
