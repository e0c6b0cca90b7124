//! The list of system requirements that the rules are traced to.

use std::path::PathBuf;
use std::sync::Arc;

use apolom::commands::RequirementList;
use apolom_diag::Result;
use clap::Args;

#[derive(Args)]
pub struct ListArguments {
    /// Trace the rules to this list of requirements, in CSV or ReqIF; may be repeated
    #[arg(long = "requirements", value_name = "FILE")]
    pub lists: Vec<PathBuf>,
    /// The list's column or attribute that has the ids
    #[arg(long, value_name = "NAME", requires = "lists")]
    id_column: Option<String>,
}

impl ListArguments {
    pub fn read(&self) -> Result<Arc<RequirementList>> {
        RequirementList::read(&self.lists, self.id_column.as_deref()).map(Arc::new)
    }
}
