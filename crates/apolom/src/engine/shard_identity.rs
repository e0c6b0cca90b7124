//! The fingerprint by which `merge` knows that shards belong to one campaign.

use std::path::PathBuf;

use apolom_diag::Result;
use apolom_formats::digest;
use apolom_report::Shard;
use apolom_sim::{Subject, VariableValue};
use apolom_spec::Spec;
use serde_json::json;

use super::judge::Judging;
use super::launch::Launch;
use crate::project::{Project, ShardChoice};
use crate::store::digests::digest_of;
use crate::store::paths::folder_of;
use apolom_copy::Original;

/// All that must be the same for every shard.
pub struct Campaign<'a> {
    pub project: &'a Project,
    /// The project's model, if it has one.
    pub original: Option<&'a Original>,
    pub launch: &'a Launch,
    pub judging: &'a Judging,
    /// The campaign rewrites its baselines. They then differ from one shard to the next, and are left out of the
    /// fingerprint.
    pub updates_baselines: bool,
    /// The cases or mutants that are shared out.
    pub items: Vec<String>,
    /// Whatever else the command's result depends on.
    pub options: serde_json::Value,
}

impl Campaign<'_> {
    pub fn shard(&self, choice: ShardChoice) -> Result<Shard> {
        let Judging { spec, policy, most_violations, .. } = self.judging;
        let facts = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "files": self.file_digests()?,
            "constants": spec.settings,
            "only": spec.only,
            "fail_on": policy.fail_on,
            "strict": policy.is_strict,
            "require_decided": policy.requires_decided,
            "max_violations": most_violations,
            "lists": Vec::from_iter(self.judging.list.files.iter().map(|file| &file.sha256)),
            "items": self.items,
            "options": self.options,
        });
        let campaign = digest(facts.to_string().as_bytes());
        Ok(Shard { index: choice.index, count: choice.count, items: self.items.len(), campaign })
    }

    fn file_digests(&self) -> Result<Vec<String>> {
        let mut digests = Vec::new();
        for case in self.project.declared_cases() {
            let spec = Spec::read(&self.project.specs(case))?;
            digests.extend(spec.sources.iter().map(|source| digest(source.text().as_bytes())));
        }
        for path in self.files()? {
            digests.push(match self.original {
                Some(original) if original.path() == path => original.version.sha256.clone(),
                _ => digest_of(&path)?,
            });
        }
        Ok(digests)
    }

    /// Every file that a verdict can depend on, apart from what specs import.
    fn files(&self) -> Result<Vec<PathBuf>> {
        let project = self.project;
        let mut named = project.sources();
        if !self.updates_baselines {
            named.extend(project.cases.iter().filter_map(|case| project.baseline(case)));
        }
        let mut files = Vec::new();
        for path in named {
            files.extend(if path.is_dir() { apolom_logs::files_in(&path)? } else { vec![path] });
        }
        if let Some(original) = self.original {
            files.extend(self.files_read_by(original)?);
        }
        if let Some(command) = project.command()? {
            files.extend(command.files_named());
        }
        files.retain(|path| path.is_file());
        Ok(files)
    }

    fn files_read_by(&self, original: &Original) -> Result<Vec<PathBuf>> {
        let model = original.in_full()?;
        let backend = self.launch.backend_for(model.format());
        let home = folder_of(original.path());
        let mut files = model.paths();
        let mut searched_with = Vec::new();
        for case in &self.project.cases {
            // Only text can name a file, so cases that differ in numbers alone share one search of the model.
            let mut texts = self.project.variables(case);
            texts.retain(|_, value| matches!(value, VariableValue::Text(_)));
            let search = (texts, &*case.setup);
            if searched_with.contains(&search) {
                continue;
            }
            let preparation = &self.project.preparation(case)?;
            let mut read = backend.files_read(&Subject { tree: model.tree(), home, preparation, variables: &search.0 });
            searched_with.push(search);
            read.retain(|file| !files.contains(file));
            files.extend(read);
        }
        Ok(files)
    }
}
