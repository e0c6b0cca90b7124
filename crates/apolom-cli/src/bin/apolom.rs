//! The program `apolom`.

fn main() -> std::process::ExitCode {
    apolom_cli::program::main(std::env::args_os()).into()
}
