//! Model files: reads one into an `ApolomTree`, and writes edits as splices into its original bytes.
//! Knows nothing of mappings or logs.
//!
//! A format is three choices: a container (`package`), a syntax (`syntax`) and a dialect (`simulink`).
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod package;
mod simulink;
mod syntax;

use std::io::Read;
use std::path::Path;

use apolom_diag::{Diagnostic, Error, Result};
use apolom_model::{ApolomTree, Change, Dialect, Edits, Weight, diff};
use sha2::{Digest, Sha256};

use package::Package;
use simulink::Simulink;

/// The most that a model may hold, packed or unpacked.
const MAX_MODEL_BYTES: u64 = 512 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    ClassicMdl,
    TextPackageMdl,
    SingleSlx,
    SplitSlx,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::ClassicMdl => "mdl",
            Self::TextPackageMdl => "mdl-text-package",
            Self::SingleSlx => "slx-single",
            Self::SplitSlx => "slx-split",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::ClassicMdl | Self::TextPackageMdl => "mdl",
            Self::SingleSlx | Self::SplitSlx => "slx",
        }
    }
}

/// How much of a file goes into the tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Blocks, wires and plain parameters.
    Wiring,
    /// Also the routes of lines, masks, charts, and digests of whatever is left.
    Everything,
}

pub struct Document {
    file_name: String,
    package: Package,
    dialect: Simulink,
    tree: ApolomTree,
    detail: Detail,
}

impl Document {
    pub fn open(path: &Path, detail: Detail) -> Result<Self> {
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
            let (dialect, tree) = Simulink::read(&package, &name, detail, None)?;
            Ok(Self { file_name: file_name.to_owned(), package, dialect, tree, detail })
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

    pub fn format(&self) -> Format {
        self.dialect.format()
    }

    pub fn dialect(&self) -> &dyn Dialect {
        &self.dialect
    }

    /// The file's bytes with the edits spliced in. They are read back first, and refused unless they hold the
    /// original plus exactly these edits.
    pub fn write(&self, edits: &Edits) -> Result<Vec<u8>> {
        let write = || {
            let expected = self.tree.with_edits(edits)?;
            let changes = self.dialect.splice(&self.package, &self.tree, &expected, edits)?;
            self.package.write(changes, move |edited| self.check_reads_as(edited, expected))
        };
        write().map_err(|error: Error| error.in_file(&self.file_name))
    }

    fn check_reads_as(&self, edited: &Package, expected: ApolomTree) -> Result<()> {
        let reread = Simulink::read(edited, self.tree.name(), self.detail, Some(&self.dialect))?;
        // How a new block is stacked and styled is the writer's business.
        let is_styling = |change: &Change| matches!(change, Change::Param { blocks, weight: Weight::Layout, .. } if !self.tree.contains(blocks.0));
        let surprise = diff(&expected, &reread.1).changes.into_iter().find(|change| !is_styling(change));
        free_in_background((reread, expected));
        surprise.map_or(Ok(()), |change| {
            Diagnostic::error(format!("the copy does not read back as planned ({change:?})"))
                .help("nothing was written; this is a fault in Apolom, so please report it with the model")
                .into()
        })
    }
}

/// Files whose contents cannot be told from damage.
fn refuse_by_name(file_name: &str) -> Result<()> {
    let extension = Path::new(file_name).extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "slxp" || extension == "mdlp" { Err(simulink::protected_model().into()) } else { Ok(()) }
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
