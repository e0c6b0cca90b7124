//! Results go to standard output, and diagnostics to standard error.

use std::io::{ErrorKind, Write};

use apolom_diag::{Diagnostic, Result};

/// A command that finds many problems shows this many.
const DIAGNOSTICS_SHOWN: usize = 50;

/// Advice for every command whose simulation can fail.
pub const TRY_THE_ORIGINAL: &str =
    "`apolom verify MODEL COPY --simulate` tells whether the model fails without dumpers too";

/// Writes to stdout. A closed pipe, as after `| head`, is not an error, so that the exit code stays that of the result.
pub fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Diagnostic::io("write", "standard output".as_ref(), &error).into()
        }
        _ => Ok(()),
    }
}

/// Prints the first `DIAGNOSTICS_SHOWN` diagnostics, and says how many more there are.
pub fn diagnose(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics.iter().take(DIAGNOSTICS_SHOWN) {
        print_diagnostic(diagnostic);
    }
    if diagnostics.len() > DIAGNOSTICS_SHOWN {
        let left_out = diagnostics.len() - DIAGNOSTICS_SHOWN;
        print_diagnostic(&Diagnostic::note(format!("and {left_out} more")));
    }
}

pub fn print_diagnostic(diagnostic: &Diagnostic) {
    // Errors on stderr are ignored, since there is nowhere to show them.
    _ = writeln!(anstream::stderr(), "{}", diagnostic.render_in_colour());
}

/// Prints plain messages as warnings, with the same limit as `diagnose`.
pub fn warn(warnings: &[String]) {
    let diagnostics: Vec<_> = warnings.iter().map(Diagnostic::warning).collect();
    diagnose(&diagnostics);
}
