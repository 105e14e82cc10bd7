fn main() -> std::process::ExitCode {
    callboard::main()
}
