fn main() -> std::process::ExitCode {
    git_decide::main()
}
