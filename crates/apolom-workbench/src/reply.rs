//! What the server answers to an action.

use maud::Markup;
use serde_json::{Map, Value, json};

/// HTML by the id of the element that it goes into, and plain values by name.
#[derive(Default)]
pub struct Reply {
    html: Map<String, Value>,
    values: Map<String, Value>,
    error: Option<String>,
}

impl Reply {
    pub fn with_html(mut self, id: &str, markup: Markup) -> Self {
        self.html.insert(id.into(), markup.into_string().into());
        self
    }

    pub fn with_value(mut self, name: &str, value: String) -> Self {
        self.values.insert(name.into(), value.into());
        self
    }

    /// Shows an error, though there is more to the reply.
    pub fn with_error(self, error: &apolom_diag::Error) -> Self {
        Self { error: Some(error.to_string()), ..self }
    }

    pub fn into_json(self) -> Value {
        let mut reply = json!({ "html": self.html, "values": self.values });
        if let Some(error) = self.error {
            reply["error"] = error.into();
        }
        reply
    }
}
