//! The names and values in a node, whichever notation it is in.

use std::borrow::Cow;

use super::tree::Node;
use super::{braces, xml};

impl<'a> Node<'a> {
    /// The name of a parameter.
    pub fn key(self) -> Cow<'a, str> {
        if self.is_xml() { xml::param_name(self) } else { self.tag().into() }
    }

    /// The value of a parameter, or the text of an element.
    pub fn text(self) -> Cow<'a, str> {
        if self.is_xml() { xml::text(self) } else { braces::value(self) }
    }

    pub fn attributes(self) -> Vec<(Cow<'a, str>, Cow<'a, str>)> {
        if self.is_xml() { xml::attributes(self) } else { Vec::new() }
    }

    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        if self.is_xml() { xml::attribute(self, name) } else { None }
    }

    pub fn param_node(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is_param() && child.key() == name)
    }

    pub fn param(self, name: &str) -> Option<Cow<'a, str>> {
        self.param_node(name).map(Self::text)
    }

    /// An attribute or a parameter: classic files write as parameters what XML writes as attributes.
    pub fn attribute_or_param(self, name: &str) -> Option<Cow<'a, str>> {
        self.attribute(name).or_else(|| self.param(name))
    }

    pub fn params(self) -> impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)> + use<'a> {
        self.children().filter(|child| child.is_param()).map(|child| (child.key(), child.text()))
    }
}
