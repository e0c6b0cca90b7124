//! Which project to run, and which of its cases.

use std::path::PathBuf;

use apolom::commands::{Launch, run};
use apolom::project::{self, Project, ShardChoice};
use apolom_diag::Result;
use clap::Args;

use super::judging::JudgingArguments;
use super::launch::LaunchArguments;

/// What `run`, `mutate` and `search` share.
#[derive(Args)]
pub struct ProjectArguments {
    /// The project file, or its folder
    #[arg(default_value = project::FILE)]
    project: PathBuf,
    /// Only these cases or sweeps
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// How many simulators run at once [default: one MATLAB, or one Scilab for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<std::num::NonZeroUsize>,
    /// Simulate also what is up to date
    #[arg(long)]
    force: bool,
    /// Do only this part of the work, and leave the rest to other machines and `apolom merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<ShardChoice>,
    #[command(flatten)]
    launch: LaunchArguments,
    #[command(flatten)]
    judging: JudgingArguments,
}

impl ProjectArguments {
    pub fn open(self) -> Result<(Project, run::Request)> {
        let request = run::Request {
            cases: self.cases,
            judging: self.judging.into(),
            launch: Launch { processes: self.jobs.map(usize::from), ..self.launch.into() },
            reuse: if self.force { run::Reuse::Never } else { run::Reuse::IfUpToDate },
            shard: self.shard,
            ..run::Request::default()
        };
        Ok((Project::open(&self.project)?, request))
    }
}
