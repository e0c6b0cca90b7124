//! A first spec, from the conditions that a model's blocks declare.

use std::collections::HashMap;

use apolom_formats::Document;
use apolom_instrument::{UniqueNames, to_identifier};
use apolom_model::{Activity, ApolomTree, BlockId, Claim, LogFormat, Term};
use apolom_spec::as_name;

use super::literal::to_literal;
use super::signals::MappingDraft;

const HEADER: &str = "// Made by `apolom init` from what the model declares. Add your own requirements.\n";
/// Where a model declares nothing, at most this many signals are required to be finite.
const FINITE_SIGNALS: usize = 12;

#[derive(Default)]
pub struct SpecDraft {
    pub text: String,
    pub requirement_ids: Vec<String>,
    /// The constants that are declared without a value, which the user must give.
    pub unset_constants: Vec<String>,
    /// The claims that could not become requirements, each with the reason.
    pub skipped: Vec<String>,
    taken_ids: UniqueNames,
    /// The constant that stands for each expression of the model, with its name as the spec writes it.
    constant_by_expression: HashMap<String, String>,
}

impl SpecDraft {
    /// Adds the signals that its requirements read to the mapping.
    pub fn new(document: &Document, mapping: &mut MappingDraft) -> Self {
        let tree = document.tree();
        let mut draft = Self { text: HEADER.into(), ..Self::default() };
        for block in tree.blocks().filter(|&block| is_active(tree, block)) {
            for claim in document.dialect().claims(tree, block) {
                draft.add_claim(&claim, tree, mapping);
            }
        }
        if draft.requirement_ids.is_empty() {
            draft.require_finite_signals(mapping);
        }
        draft
    }

    fn add_claim(&mut self, claim: &Claim, tree: &ApolomTree, mapping: &mut MappingDraft) {
        let block_path = tree.path(claim.block);
        let origin = format!("{} of `{block_path}`", claim.origin);
        for term in &claim.terms {
            if let Term::Signal(source) = term
                && let Err(refusal) = mapping.map(*source)
            {
                self.skipped.push(format!("{origin}: {}", refusal.explain(tree)));
                return;
            }
        }
        let mut rule = String::new();
        for term in &claim.terms {
            match term {
                Term::Text(text) => rule += text,
                Term::Signal(source) => rule += &as_name(mapping.name_of(*source)),
                Term::Expression(expression) => match to_literal(expression) {
                    Some(literal) => rule += &literal,
                    None => rule += self.constant_for(expression, &mut mapping.names),
                },
            }
        }
        self.add_requirement(&format!("{block_path}_{}", claim.aspect), &format!("From the {origin}."), &rule);
    }

    /// The name of the constant for an expression. Its first use declares it.
    fn constant_for(&mut self, expression: &str, names: &mut UniqueNames) -> &str {
        if !self.constant_by_expression.contains_key(expression) {
            let name = names.claim(&to_identifier(&expression.replace('-', "minus_")));
            let written_name = as_name(&name);
            let description = format!("Set this to the value of `{}` in the model's workspace.", one_line(expression));
            self.text += &format!("\n/// {description}\nconst {written_name}\n");
            self.constant_by_expression.insert(expression.into(), written_name);
            self.unset_constants.push(name);
        }
        &self.constant_by_expression[expression]
    }

    /// Requires signals to be finite: those that are logged as plain numbers, or else the first signal.
    fn require_finite_signals(&mut self, mapping: &MappingDraft) {
        let numeric = mapping.signals.iter().filter(|signal| signal.format == LogFormat::Array);
        let mut chosen: Vec<_> = numeric.take(FINITE_SIGNALS).collect();
        if chosen.is_empty() {
            chosen.extend(mapping.signals.first());
        }
        for signal in chosen {
            self.add_requirement(
                &format!("{}_is_finite", signal.name),
                "The model declares no limit, so this only asks for finite numbers.",
                &format!("abs({}) < inf", as_name(&signal.name)),
            );
        }
    }

    fn add_requirement(&mut self, name: &str, description: &str, rule: &str) {
        let id = self.taken_ids.claim(&to_identifier(name));
        self.text += &format!("\n/// {}\nrequirement {}: {rule}\n", one_line(description), as_name(&id));
        self.requirement_ids.push(id);
    }
}

/// Whether the block and all the subsystems around it are active.
fn is_active(tree: &ApolomTree, block: BlockId) -> bool {
    tree.ancestors(block).chain([block]).all(|level| tree[level].traits.activity == Activity::Active)
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
