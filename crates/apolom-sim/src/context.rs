//! A diagram's context, with a job's variables set.

use crate::scilab_code::tokens;
use crate::{Job, Simulator::Scilab};

/// Each assignment in the context gives way, so that whatever is computed from a variable follows its new value. After
/// a statement that may assign in another way, all the variables are set again.
pub(crate) fn context_of(job: &Job) -> String {
    let setting = |(name, value): &(String, crate::Value)| format!("{name} = {};", value.literal(Scilab));
    let all: String = job.variables.iter().map(setting).collect();
    let (mut edited, mut may_have_assigned) = (String::new(), false);
    for token in tokens(&job.context) {
        match job.variables.iter().find(|(name, _)| token.is_assigned && name == token.text) {
            Some(variable) => edited += &format!("{} apolom_replaced", setting(variable)),
            None => edited += token.text,
        }
        may_have_assigned |= token.may_assign;
        if token.ends_statement && std::mem::take(&mut may_have_assigned) {
            edited += &all;
        }
    }
    format!("{}\n{all}\n{edited}\n{all}", job.support_code)
}
