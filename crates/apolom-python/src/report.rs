//! A command's result, in each form that the programs can print.

use apolom::commands::Checked;
use apolom::verdict::Exit;
use apolom_diag::Diagnostic;
use apolom_report::html::Html;
use apolom_report::{Junit, to_json};
use pyo3::prelude::*;

trait Forms: Send + Sync {
    fn json(&self) -> String;
    fn text(&self) -> String;
    fn junit(&self) -> String;
    fn html(&self) -> String;
}

impl<T: Junit + Html + Send + Sync> Forms for T {
    fn json(&self) -> String {
        to_json(self)
    }

    fn text(&self) -> String {
        anstream::adapter::strip_str(&self.to_text()).to_string()
    }

    fn junit(&self) -> String {
        self.to_junit()
    }

    fn html(&self) -> String {
        self.to_html()
    }
}

#[pyclass(frozen, module = "apolom._native")]
pub struct Report {
    forms: Box<dyn Forms>,
    #[pyo3(get)]
    exit_code: u8,
    #[pyo3(get)]
    warnings: Vec<String>,
}

pub fn rendered(warnings: &[Diagnostic]) -> Vec<String> {
    warnings.iter().map(|warning| warning.render_plain().trim_start_matches("warning: ").into()).collect()
}

impl Report {
    pub fn new<T: Junit + Html + Send + Sync + 'static>(checked: Checked<T>, exit: Exit) -> Self {
        Self { forms: Box::new(checked.report), exit_code: exit as u8, warnings: rendered(&checked.warnings) }
    }
}

#[pymethods]
impl Report {
    fn json(&self) -> String {
        self.forms.json()
    }

    fn text(&self) -> String {
        self.forms.text()
    }

    fn junit(&self) -> String {
        self.forms.junit()
    }

    fn html(&self) -> String {
        self.forms.html()
    }
}
