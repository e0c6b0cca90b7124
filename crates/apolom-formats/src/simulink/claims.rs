//! The limits and checks that Simulink's blocks declare.

use apolom_model::{ApolomTree, BlockId, Claim, PortKind, Term};

pub fn claims(tree: &ApolomTree, block: BlockId) -> Vec<Claim> {
    let reader = ClaimReader { tree, block };
    let mut claims = Vec::new();
    claims.extend(reader.lower_limit("min", "OutMin"));
    claims.extend(reader.upper_limit("max", "OutMax"));
    if tree[block].kind == "Saturate" {
        claims.extend(reader.lower_limit("lower", "LowerLimit"));
        claims.extend(reader.upper_limit("upper", "UpperLimit"));
    } else if reader.param("LimitOutput") == Some("on") {
        claims.extend(reader.lower_limit("lower", "LowerSaturationLimit"));
        claims.extend(reader.upper_limit("upper", "UpperSaturationLimit"));
    }
    let is_disabled = reader.param("enabled").or(reader.param("Enabled")) == Some("off");
    if !is_disabled {
        let check = reader.param("SourceType").or(reader.param("MaskType")).unwrap_or(&tree[block].kind);
        // A range makes two claims, and this is its lower half.
        if check == "Checks_SRange"
            && let Some(terms) = reader.check_terms("Checks_SMin")
        {
            claims.push(reader.claim("min", check, terms));
        }
        if let Some(terms) = reader.check_terms(check) {
            claims.push(reader.claim("check", check, terms));
        }
    }
    claims
}

/// Builds one block's claims. The methods give `None` where a parameter is not set or an input is not connected.
#[derive(Clone, Copy)]
struct ClaimReader<'a> {
    tree: &'a ApolomTree,
    block: BlockId,
}

impl<'a> ClaimReader<'a> {
    fn claim(self, aspect: &'static str, origin: &str, terms: Vec<Term>) -> Claim {
        Claim { block: self.block, aspect, origin: origin.into(), terms }
    }

    fn lower_limit(self, aspect: &'static str, name: &str) -> Option<Claim> {
        let terms = vec![self.value(name)?, Term::Text(" <= "), self.limited_signal()?];
        Some(self.claim(aspect, name, terms))
    }

    fn upper_limit(self, aspect: &'static str, name: &str) -> Option<Claim> {
        let terms = vec![self.limited_signal()?, Term::Text(" <= "), self.value(name)?];
        Some(self.claim(aspect, name, terms))
    }

    /// What a verification block of this type checks.
    fn check_terms(self, check: &str) -> Option<Vec<Term>> {
        use Term::Text;
        Some(match check {
            "Assertion" => vec![Text("all("), self.input(1)?, Text(")")],
            "Checks_SMin" => vec![self.value("min")?, self.less_than("min_included"), self.input(1)?],
            "Checks_SMax" | "Checks_SRange" => vec![self.input(1)?, self.less_than("max_included"), self.value("max")?],
            "Checks_SGap" => vec![
                self.input(1)?,
                self.less_than("min_included"),
                self.value("min")?,
                Text(" OR "),
                self.value("max")?,
                self.less_than("max_included"),
                self.input(1)?,
            ],
            // The dynamic checks have their ports in the order maximum, minimum, signal.
            "Checks_DMin" => vec![self.input(1)?, Text(" < "), self.input(2)?],
            "Checks_DMax" => vec![self.input(2)?, Text(" < "), self.input(1)?],
            "Checks_DRange" => vec![self.input(2)?, Text(" < "), self.input(3)?, Text(" < "), self.input(1)?],
            "Checks_DGap" => vec![
                self.input(3)?,
                Text(" < "),
                self.input(2)?,
                Text(" OR "),
                self.input(1)?,
                Text(" < "),
                self.input(3)?,
            ],
            "Checks_Gradient" => {
                vec![Text("gradient("), self.input(1)?, Text("; "), self.value("gradient")?, Text(")")]
            }
            // Given a list of values in place of a step size, the block checks something else, so it gets no claim.
            "Checks_Resolution" if !self.param("resolution")?.contains('[') => {
                vec![Text("resolution("), self.input(1)?, Text("; "), self.value("resolution")?, Text(")")]
            }
            _ => return None,
        })
    }

    fn param(self, name: &str) -> Option<&'a str> {
        self.tree.param(self.block, name).map(str::trim)
    }

    /// The parameter as a bound. `None` if it is missing, empty or infinite.
    fn value(self, name: &str) -> Option<Term> {
        let value = self.param(name)?;
        let is_unset = matches!(value.to_lowercase().as_str(), "" | "[]" | "inf" | "-inf");
        if is_unset { None } else { Some(Term::Expression(value.into())) }
    }

    fn input(self, index: u32) -> Option<Term> {
        self.tree.source(self.block.input(index)).map(Term::Signal)
    }

    /// The block's output, or its input if it has none.
    fn limited_signal(self) -> Option<Term> {
        let has_output = self.tree[self.block].ports.get(PortKind::Out) > 0;
        if has_output { Some(Term::Signal(self.block.output(1))) } else { self.input(1) }
    }

    /// ` < ` if the parameter named `includes_bound` is off, and otherwise ` <= `.
    fn less_than(self, includes_bound: &str) -> Term {
        Term::Text(if self.param(includes_bound) == Some("off") { " < " } else { " <= " })
    }
}
