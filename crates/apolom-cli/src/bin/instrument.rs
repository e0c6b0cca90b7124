//! The program `instrument`.

fn main() -> std::process::ExitCode {
    apolom_cli::instrument::main(std::env::args_os()).into()
}
