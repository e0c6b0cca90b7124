//! The limits that Xcos blocks declare.

use apolom_model::{ApolomTree, BlockId, Claim, Term};

pub fn claims(tree: &ApolomTree, block: BlockId) -> Vec<Claim> {
    if tree[block].kind != "SATURATION" {
        return Vec::new();
    }
    let at_most = |aspect: &'static str, smaller: Term, larger: Term| Claim {
        block,
        aspect,
        origin: format!("{aspect} limit"),
        terms: vec![smaller, Term::Text(" <= "), larger],
    };
    let output = Term::Signal(block.output(1));
    let mut claims = Vec::new();
    if let Some(lower) = finite_limit(tree, block, "lower") {
        claims.push(at_most("lower", lower, output.clone()));
    }
    if let Some(upper) = finite_limit(tree, block, "upper") {
        claims.push(at_most("upper", output, upper));
    }
    claims
}

fn finite_limit(tree: &ApolomTree, block: BlockId, name: &str) -> Option<Term> {
    let limit = tree.param(block, name)?;
    if limit.contains("%inf") { None } else { Some(Term::Expression(limit.trim().into())) }
}
