//! `import`: another tool's STL in, a spec out.

use std::path::PathBuf;

use apolom_diag::{Diagnostic, Result, Source};
use apolom_report::SchemaVersion;
use apolom_report::import::ImportedSpec;
use apolom_spec::stl::{Dialect, Judged, Translation, translate};
use apolom_spec::{Options, Spec};

use crate::engine::Checked;
use crate::engine::judge::compile_without_logs;
use crate::store::outputs::Outputs;

pub struct Request {
    pub file: PathBuf,
    pub dialect: Dialect,
    pub judged: Judged,
    pub output: PathBuf,
    pub may_replace: bool,
}

pub fn run(request: &Request) -> Result<Checked<ImportedSpec>> {
    let Request { file, output, .. } = request;
    let Translation { text, requirements, helpers, unset, differences, warnings } =
        translate(&Source::read(file)?, request.dialect, request.judged)?;
    let spec = Spec::parse(Source::new(format!("{}, as a spec", file.display()), &text));
    compile_without_logs(&spec, None, &Options { allows_unset: true, ..Options::default() })?;

    let mut outputs = Outputs::sparing([file]);
    outputs.check(output)?;
    if !output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("trio")) {
        return Diagnostic::error(format!("{} is no name for a spec", output.display())).help("end it in .trio").into();
    }
    if !request.may_replace && std::fs::read(output).is_ok_and(|earlier| earlier != text.as_bytes()) {
        let problem = Diagnostic::error(format!("{} exists, and has other contents", output.display()));
        return problem.help("write to another name, or pass --force").into();
    }
    outputs.add(output, text.as_bytes())?;
    outputs.commit()?;
    let report = ImportedSpec {
        schema: SchemaVersion::default(),
        spec: output.display().to_string(),
        requirements,
        helpers,
        unset,
        differences,
        warnings: warnings.iter().map(|warning| warning.message.clone()).collect(),
    };
    Ok(Checked { report, warnings })
}
