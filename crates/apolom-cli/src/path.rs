//! Where the files that a model refers to are.

use std::path::PathBuf;

use apolom_copy::Lookup;
use clap::Args;

#[derive(Args)]
pub struct PathArguments {
    /// Look for libraries, referenced models, dictionaries and code in this folder and all below it; may be repeated
    #[arg(long, value_name = "DIR")]
    pub path: Vec<PathBuf>,
}

impl PathArguments {
    pub fn lookup(&self) -> Lookup {
        Lookup::below(self.path.clone())
    }
}
