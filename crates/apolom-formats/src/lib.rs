//! Model files: reads one into an `ApolomTree`, and writes edits as splices into its original bytes.
//! Knows nothing of mappings or logs.
//!
//! A format is three choices: a container (`package`), a syntax (`syntax`) and a dialect (`simulink`, `xcos`).
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod format;
mod package;
mod simulink;
mod syntax;
mod xcos;

use std::io::Read;
use std::path::Path;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_model::{ApolomTree, Change, Dialect, Edits, PortCounts, Weight, diff};
use sha2::{Digest, Sha256};

pub use format::Format;
use package::Package;
use simulink::Simulink;
use xcos::Xcos;

/// The most that a model may hold, packed or unpacked.
const MAX_MODEL_BYTES: u64 = 512 << 20;

/// How much of a file goes into the tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Blocks, wires and plain parameters.
    Wiring,
    /// Also the routes of lines, masks, charts, and digests of whatever is left.
    Everything,
}

/// What a dialect keeps of a file, to edit it later.
enum Parsed {
    Simulink(Simulink),
    Xcos(Xcos),
}

impl Parsed {
    fn read(package: &Package, name: &str, detail: Detail, earlier: Option<&Self>) -> Result<(Self, ApolomTree)> {
        if let Some(part) = xcos::diagram_part(package)? {
            return Xcos::read(package, part, name, detail).map(|(file, tree)| (Self::Xcos(file), tree));
        }
        let earlier = if let Some(Self::Simulink(earlier)) = earlier { Some(earlier) } else { None };
        Simulink::read(package, name, detail, earlier).map(|(file, tree)| (Self::Simulink(file), tree))
    }
}

pub struct Document {
    file_name: String,
    package: Package,
    parsed: Parsed,
    tree: ApolomTree,
    detail: Detail,
}

impl Document {
    pub fn open(path: &Path, detail: Detail) -> Result<Self> {
        if path.metadata().is_ok_and(|file| file.len() > MAX_MODEL_BYTES) {
            return package::too_large("the file").in_file(path.display()).into();
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_MODEL_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::io("read", path, &error))?;
        Self::parse(&path.display().to_string(), bytes, detail)
    }

    /// `file_name` names the model and is quoted in messages. The format is told by the bytes alone.
    pub fn parse(file_name: &str, bytes: Vec<u8>, detail: Detail) -> Result<Self> {
        let name = Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy();
        let read = || {
            refuse_by_name(file_name)?;
            let package = Package::open(bytes)?;
            let (parsed, tree) = Parsed::read(&package, &name, detail, None)?;
            check_port_counts(&tree)?;
            Ok(Self { file_name: file_name.to_owned(), package, parsed, tree, detail })
        };
        read().map_err(|error: Error| error.in_file(file_name))
    }

    pub fn file_name(&self) -> &str {
        &self.file_name
    }

    pub fn bytes(&self) -> &[u8] {
        self.package.bytes()
    }

    pub fn tree(&self) -> &ApolomTree {
        &self.tree
    }

    pub fn into_tree(self) -> ApolomTree {
        free_in_background((self.package, self.parsed));
        self.tree
    }

    pub fn format(&self) -> Format {
        match &self.parsed {
            Parsed::Simulink(file) => file.format(),
            Parsed::Xcos(file) => file.format(),
        }
    }

    pub fn dialect(&self) -> &dyn Dialect {
        match &self.parsed {
            Parsed::Simulink(file) => file,
            Parsed::Xcos(file) => file,
        }
    }

    /// The file's bytes with the edits spliced in. They are read back first, and refused unless they hold the
    /// original plus exactly these edits.
    pub fn write(&self, edits: &Edits) -> Result<Vec<u8>> {
        let write = || {
            let expected = self.tree.with_edits(edits)?;
            let changes = match &self.parsed {
                Parsed::Simulink(file) => file.splice(&self.package, &self.tree, &expected, edits)?,
                Parsed::Xcos(file) => file.splice(&self.tree, &expected, edits)?,
            };
            self.package.write(changes, move |edited| self.check_reads_as(edited, expected))
        };
        write().map_err(|error: Error| error.in_file(&self.file_name))
    }

    fn check_reads_as(&self, edited: &Package, expected: ApolomTree) -> Result<()> {
        let reread = Parsed::read(edited, self.tree.name(), self.detail, Some(&self.parsed))?;
        // How a new block is stacked and styled is the writer's business.
        let is_styling = |change: &Change| matches!(change, Change::Param { blocks, weight: Weight::Layout, .. } if !self.tree.contains(blocks.0));
        let is_side_effect = |change: &Change| match self.parsed {
            Parsed::Simulink(_) => false,
            Parsed::Xcos(_) => Xcos::is_side_effect(change, &self.tree, &expected),
        };
        let surprise = diff(&expected, &reread.1)
            .changes
            .into_iter()
            .find(|change| !is_styling(change) && !is_side_effect(change));
        free_in_background((reread, expected));
        surprise.map_or(Ok(()), |change| {
            Diagnostic::error(format!("the copy does not read back as planned ({change:?})"))
                .help("nothing was written; this is a fault in Apolom, so please report it with the model")
                .into()
        })
    }
}

fn check_port_counts(tree: &ApolomTree) -> Result<()> {
    let Some(block) = tree.blocks().find(|&block| tree[block].ports.is_over_limit()) else { return Ok(()) };
    Diagnostic::error(format!("`{}` is over the limit of {} ports of a kind", tree.path(block), PortCounts::MAX))
        .help("the file may be damaged; if it is not, split the block")
        .into()
}

/// Files whose contents cannot be told from damage.
fn refuse_by_name(file_name: &str) -> Result<()> {
    let extension = Path::new(file_name).extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("slxp" | "mdlp") => simulink::protected_model().into(),
        Some("cos" | "cosf") => xcos::save_as_zcos("a Scicos file").into(),
        Some("ssp") => xcos::save_as_zcos("an SSP package").into(),
        _ => Ok(()),
    }
}

/// Freeing a large model takes a while, and nothing needs to wait for it.
pub fn free_in_background(model: impl Send + 'static) {
    rayon::spawn(move || drop(model));
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    hexadecimal(&Sha256::digest(bytes))
}

pub fn digest_of(mut input: impl Read) -> std::io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match input.read(&mut buffer)? {
            0 => return Ok(hexadecimal(&hasher.finalize())),
            count => hasher.update(&buffer[..count]),
        }
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
