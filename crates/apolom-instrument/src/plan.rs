//! From a mapping to the edits that add its dumpers.

use apolom_diag::{Diagnostic, Error, Result};
use apolom_model::{ApolomTree, BlockId, Dialect, Dumper, Edits, Entry, LogFormat, Port};
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use crate::choose::{Choices, Chosen, Skipped, choose_signals};
use crate::hazard::Caution;
use crate::mapping::Mapping;
use crate::names::{MAX_LENGTH, UniqueNames, to_identifier};
use crate::placement::Placer;
use crate::safety::Safety;

/// Starts the names of dumpers and their logs, so that they cannot be taken for the user's own.
const PREFIX: &str = "apolom_";

pub struct Tap {
    /// What specs call the signal.
    pub name: String,
    pub source: Port,
    pub dumper: Dumper,
    pub cautions: Vec<Caution>,
    /// The enumerations that the signal or its elements have as their types.
    pub enumerations: Vec<Entry>,
}

pub struct Plan {
    pub taps: Vec<Tap>,
    pub skipped: Vec<Skipped>,
    pub edits: Edits,
    pub warnings: Vec<String>,
}

/// Plans the dumpers that a mapping asks for. `model` is what messages call the file. `earlier_id` gives the id that a
/// signal's block had when it was last instrumented, to explain a rename.
pub fn plan(
    tree: &ApolomTree,
    model: &str,
    dialect: &dyn Dialect,
    mapping: &Mapping,
    earlier_id: &dyn Fn(&str) -> Option<String>,
) -> Result<Plan> {
    if let Some(dumper) = tree.dumpers().next() {
        return Diagnostic::error(format!("the model is instrumented already: `{}` is a dumper", tree.path(dumper)))
            .in_file(model)
            .help("instrument the original, or take the dumpers out with `apolom strip`")
            .into();
    }
    let safety = Safety::new(tree, dialect);
    let Choices { chosen, skipped, problems, mut warnings } = choose_signals(tree, model, &safety, mapping, earlier_id);
    Error::check(problems)?;
    if chosen.is_empty() {
        return explain_nothing_chosen(tree, model, &skipped).in_file(mapping.source.name()).into();
    }
    let mut edits = Edits::new(tree);
    let mut placer = Placer::default();
    let taps = add_dumpers(tree, dialect, &safety, chosen, &mut edits, &mut placer);
    warnings.extend(dialect.cautions(tree));
    if let Some(period) = &mapping.sample_period {
        let bounds = placer.place_below(tree, BlockId::ROOT);
        let clock = dialect.add_sampling_clock(&mut edits, bounds, &period.get_ref().to_string());
        if clock.is_none() {
            return Diagnostic::error("`sample_period` is for Xcos models")
                .at(&mapping.source, period.span())
                .help("Simulink logs at every solver step; set the model's largest step size")
                .into();
        }
        warnings.push(
            "the sampling clock restarts the solver at each tick, so the copy's results differ from the model's".into(),
        );
    } else if !tree.blocks().any(|block| tree[block].traits.is_clock) {
        let continuous = taps.iter().filter(|tap| tap.cautions.contains(&Caution::Continuous));
        warnings.extend(continuous.map(sparse_log_warning));
    }
    for tap in &taps {
        let risks = tap.cautions.iter().filter(|caution| caution.may_change_results());
        warnings.extend(risks.map(|caution| format!("`{}`: {}", tap.name, caution.explain(tree))));
    }
    Ok(Plan { taps, skipped, edits, warnings })
}

fn explain_nothing_chosen(tree: &ApolomTree, model: &str, skipped: &[Skipped]) -> Diagnostic {
    let help = match skipped.first() {
        Some(first) => format!("{} is skipped: {}", tree.describe(first.source), first.refusal.explain(tree)),
        None => "add signals under [signals]; `apolom signals MODEL` prints a line to paste for each".into(),
    };
    Diagnostic::error(format!("the mapping selects no signal of {model} that can be tapped")).help(help)
}

fn sparse_log_warning(tap: &Tap) -> String {
    format!(
        "`{}` is continuous and the model has no clock, so its log may hold only the first and last values; \
         set `sample_period` in the mapping",
        tap.name
    )
}

fn add_dumpers(
    tree: &ApolomTree,
    dialect: &dyn Dialect,
    safety: &Safety,
    chosen: Vec<Chosen>,
    edits: &mut Edits,
    placer: &mut Placer,
) -> Vec<Tap> {
    let mut file_stems = data_file_stems(tree);
    let mut block_names: HashMap<BlockId, UniqueNames> = HashMap::default();
    let mut taps = Vec::new();
    for Chosen { name, source, assessment } in chosen {
        let (stem, dumper) = name_dumper(tree, &name, source, assessment.format, &mut file_stems);
        let system = tree.system_of(source.block);
        let block_name = block_names.entry(system).or_insert_with(|| names_in_system(tree, system)).claim(&stem);
        let bounds = placer.place_near(tree, source);
        let block = dialect.add_dumper(edits, system, &block_name, bounds, &dumper);
        edits.connect(source, block.input(1));
        taps.push(Tap {
            name,
            source,
            dumper,
            cautions: assessment.cautions,
            enumerations: enumerations_in(safety, source),
        });
    }
    taps
}

/// The stem of a new log's name, and the dumper that makes it.
pub(crate) fn name_dumper(
    tree: &ApolomTree,
    name: &str,
    source: Port,
    format: LogFormat,
    stems: &mut UniqueNames,
) -> (String, Dumper) {
    let variable = to_identifier(name);
    let wanted = if tree.state_at(source).is_some() {
        // A state's mark has no name, only an id of twelve digits.
        let digits: String = Sha256::digest(name)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{PREFIX}state_{digits}")
    } else if format.is_marked() {
        // The one name that a mark has must do for its variable too.
        format!("{PREFIX}{}", &variable[variable.len().saturating_sub(MAX_LENGTH - PREFIX.len())..])
    } else {
        format!("{PREFIX}{variable}")
    };
    let stem = stems.claim(&wanted);
    let variable = if format.is_marked() { &stem } else { &variable };
    let dumper = Dumper { variable: variable.into(), file: format!("{stem}.mat").into(), format };
    (stem, dumper)
}

fn enumerations_in(safety: &Safety, source: Port) -> Vec<Entry> {
    let mut types: Vec<_> = safety.contents(source).leaves(false).iter().filter_map(|leaf| leaf.enumeration).collect();
    types.sort_by_key(|entry| &entry.name);
    types.dedup_by_key(|entry| &entry.name);
    types.into_iter().cloned().collect()
}

/// The files that the model reads or writes itself, which no log may overwrite.
fn data_file_stems(tree: &ApolomTree) -> UniqueNames {
    let mut stems = UniqueNames::default();
    for path in tree.blocks().filter_map(|block| tree[block].traits.data_file.as_deref()) {
        let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_matches('\'').to_lowercase();
        stems.reserve(file_name.trim_end_matches(".mat"));
    }
    stems
}

fn names_in_system(tree: &ApolomTree, system: BlockId) -> UniqueNames {
    let mut names = UniqueNames::default();
    for &block in tree.children(system) {
        names.reserve(&tree[block].name);
    }
    names
}
