//! The blocks that Apolom adds to a Simulink model, as each release writes them.

use apolom_model::{ApolomTree, Block, BlockId, Dialect, Dumper, Edits, Habits, LogFormat, PortCounts, Rect, Role};

use super::{Release, Simulink};

/// The name of the To File block inside a dumper. It marks the dumper as ours, whatever the subsystem is called.
const LOG_BLOCK: &str = "apolom_log";

pub(super) fn block(kind: &str, name: &str, ports: (u32, u32), bounds: Rect, params: &[(&str, &str)]) -> Block {
    let (ports, params) = (PortCounts::new(ports.0, ports.1), params.iter().copied().collect());
    Block { kind: kind.into(), name: name.into(), ports, bounds, params, ..Block::default() }
}

impl Simulink {
    /// Every value is written out, because the defaults inside files are not those of the library browser.
    fn conversion_to_double(&self) -> &'static [(&'static str, &'static str)] {
        match self.release {
            release if release >= Release::R2008A => {
                &[("OutDataTypeStr", "double"), ("RndMeth", "Floor"), ("SaturateOnIntegerOverflow", "off")]
            }
            release if release >= Release::R14 => {
                &[("OutDataTypeMode", "double"), ("RndMeth", "Floor"), ("SaturateOnIntegerOverflow", "off")]
            }
            _ => &[("OutDataTypeMode", "double")],
        }
    }
}

impl Dialect for Simulink {
    fn habits(&self) -> Habits {
        Habits { drops_unfed_blocks: false, drops_unused_blocks: true, logs_only_at_events: false }
    }

    fn add_sampling_clock(&self, _: &mut Edits, _: Rect, _: &str) -> Option<BlockId> {
        None
    }
    fn face(&self, tree: &ApolomTree, block: BlockId) -> apolom_model::Face {
        super::faces::face(tree, block)
    }

    fn mutations(&self, tree: &ApolomTree, block: BlockId) -> Vec<apolom_model::Mutation> {
        super::variations::mutations(tree, block)
    }

    fn claims(&self, tree: &ApolomTree, block: BlockId) -> Vec<apolom_model::Claim> {
        super::variations::claims(tree, block)
    }

    fn add_saboteur(
        &self,
        edits: &mut Edits,
        parent: BlockId,
        saboteur: apolom_model::Saboteur,
    ) -> Result<BlockId, &'static str> {
        super::saboteur::add(self.release, edits, parent, saboteur)
    }

    fn structured_format(&self) -> Option<LogFormat> {
        (self.release >= Release::R2010A).then_some(LogFormat::Timeseries)
    }

    fn add_dumper(&self, edits: &mut Edits, parent: BlockId, name: &str, bounds: Rect, dumper: &Dumper) -> BlockId {
        let shell = Block { role: Role::Dumper(dumper.clone()), ..block("SubSystem", name, (1, 0), bounds, &[]) };
        let shell = edits.add_block(parent, shell);
        let mut feed = edits.add_block(shell, block("Inport", "In1", (0, 1), Rect::new(30, 43, 30, 14), &[]));
        if dumper.format == LogFormat::Array {
            let bounds = Rect::new(105, 33, 75, 34);
            let convert = block("DataTypeConversion", "To double", (1, 1), bounds, self.conversion_to_double());
            let convert = edits.add_block(shell, convert);
            edits.connect(feed.output(1), convert.input(1));
            feed = convert;
        }
        let mut params = vec![("Filename", dumper.file.as_str()), ("MatrixName", &dumper.variable)];
        if self.release >= Release::R2010A {
            params.push(("SaveFormat", if dumper.format == LogFormat::Array { "Array" } else { "Timeseries" }));
        }
        params.extend([("Decimation", "1"), ("SampleTime", "-1")]);
        let log = edits.add_block(shell, block("ToFile", LOG_BLOCK, (1, 0), Rect::new(225, 35, 120, 30), &params));
        edits.connect(feed.output(1), log.input(1));
        shell
    }

    fn cautions(&self, tree: &ApolomTree) -> Vec<String> {
        let mut cautions = Vec::new();
        let root = &tree[BlockId::ROOT];
        if self.release < Release::R14 {
            cautions.push(format!(
                "the model is from {}, and no real file that old shows a conversion to double, so the dumpers \
                 use the shape of R14; open the copy in R14 or later",
                tree.release.as_deref().unwrap_or("before R14")
            ));
        }
        if let Some(mode) = root.params.get("SimulationMode").filter(|mode| *mode != "normal") {
            cautions.push(format!("the simulation mode is `{mode}`, in which To File may write nothing; use `normal`"));
        }
        if let Some(intervals) =
            root.params.get("DataIO.LoggingIntervals").filter(|set| set.replace(' ', "") != "[-inf,inf]")
        {
            cautions.push(format!("the model logs only during {intervals}, and so will the dumpers"));
        }
        if ["OutputOption", "DataIO.OutputOption"]
            .iter()
            .any(|key| root.params.get(key) == Some("SpecifiedOutputTimes"))
        {
            cautions.push(
                "the model produces specified output only, so with a variable-step solver the dumpers miss all other times".into(),
            );
        }
        for block in [BlockId::ROOT].into_iter().chain(tree.blocks()) {
            let names_model =
                |code: &str| code.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == tree.name());
            for (callback, _) in
                tree[block].params.iter().filter(|(key, code)| key.ends_with("Fcn") && names_model(code))
            {
                let owner = if block == BlockId::ROOT { "the model".into() } else { format!("`{}`", tree.path(block)) };
                cautions.push(format!(
                    "the {callback} callback of {owner} names `{}`, but the copy has another name",
                    tree.name()
                ));
            }
        }
        if tree
            .children(BlockId::ROOT)
            .iter()
            .any(|&block| matches!(tree[block].role, Role::Input { .. } | Role::Output { .. }))
        {
            cautions.push(
                "the model has root ports: if another model refers to the copy, it may do so only once, with the \
                 copy's instance limit set to One"
                    .into(),
            );
        }
        cautions
    }
}

/// Marks the subsystems that hold our To File block. Whether one is still as we wrote it is for `verify` to say.
pub(super) fn recognise_dumpers(tree: &mut ApolomTree) {
    let logs: Vec<_> =
        tree.blocks().filter(|&block| tree[block].name == LOG_BLOCK && tree[block].kind == "ToFile").collect();
    for log in logs {
        let param = |name| tree.param(log, name).unwrap_or_default();
        let format = if param("SaveFormat") == "Timeseries" { LogFormat::Timeseries } else { LogFormat::Array };
        let dumper = Dumper { variable: param("MatrixName").into(), file: param("Filename").into(), format };
        if let Some(shell) = tree.parent(log).filter(|&shell| shell != BlockId::ROOT) {
            tree[shell].role = Role::Dumper(dumper);
        }
    }
}
