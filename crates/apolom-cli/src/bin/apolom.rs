fn main() -> std::process::ExitCode {
    apolom_cli::apolom()
}
