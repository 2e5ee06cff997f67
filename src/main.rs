fn main() -> std::process::ExitCode {
    sella::cli::run()
}
