//! Ctrl-C.

use apolom::context::Cancellation;
use apolom::verdict::Exit;

/// From here on, the first Ctrl-C cancels, so that the command can end in good order. The second ends the program.
pub fn cancel_on_ctrl_c(cancellation: &Cancellation) {
    let cancellation = cancellation.clone();
    // An error is ignored: without the handler Ctrl-C ends the program at once, which loses only the record of a run.
    _ = ctrlc::set_handler(move || {
        if cancellation.is_cancelled() {
            std::process::exit(Exit::Interrupted as i32);
        }
        cancellation.cancel();
    });
}
