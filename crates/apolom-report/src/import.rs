//! What `import` wrote.

use apolom_diag::plural;
use schemars::JsonSchema;
use serde::Serialize;

use crate::text::{DOUBTFUL, GOOD, first_few, paint, plain};
use crate::{Report, SchemaVersion};

/// The output of `apolom import`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ImportedSpec {
    pub schema: SchemaVersion,
    /// The file that was written.
    pub spec: String,
    pub requirements: Vec<String>,
    /// The formulas that others use. They get no verdict of their own.
    pub helpers: Vec<String>,
    /// The constants that have no value.
    pub unset: Vec<String>,
    /// How the spec's meaning differs from that of the formulas in their own tool.
    pub differences: Vec<String>,
    pub warnings: Vec<String>,
}

impl Report for ImportedSpec {
    fn to_text(&self) -> String {
        let count = plural(self.requirements.len(), "requirement");
        let mut out = format!(
            "{} {}, with {count}: {}\n",
            paint(GOOD, "wrote"),
            plain(&self.spec),
            first_few(&self.requirements)
        );
        if !self.helpers.is_empty() {
            out += &format!("used by those, and given no verdict of their own: {}\n", first_few(&self.helpers));
        }
        if !self.unset.is_empty() {
            out += &format!("{} {}\n", paint(DOUBTFUL, "give these constants a value:"), self.unset.join(", "));
        }
        out += "differences in meaning:\n";
        for difference in &self.differences {
            out += &format!("  {difference}\n");
        }
        out
    }
}
