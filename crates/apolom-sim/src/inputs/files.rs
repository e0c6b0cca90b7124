//! The files that a model is seen to read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use apolom_model::{ApolomTree, BlockId};

use super::expressions::{expressions, script_in, words};
use crate::backend::Subject;
use crate::value::VariableValue;

/// How the kinds of block that write a file begin.
const WRITING_BLOCKS: [&str; 3] = ["ToFile", "WRITE", "WFILE"];

/// How a simulator's code names files.
pub struct FileSearch {
    /// Code can name a file with one of these by its stem alone.
    pub implied_extensions: &'static [&'static str],
    /// Strips from a program the parts that are known to name no input, such as comments.
    pub reading_part: fn(&str) -> String,
}

impl FileSearch {
    /// The files that the model or a variable names, apart from those that it writes, and those that the scripts among
    /// them name.
    pub fn files_read(&self, subject: &Subject) -> Vec<PathBuf> {
        let Subject { tree, home, variables } = *subject;
        let writes = |block: BlockId| WRITING_BLOCKS.iter().any(|kind| tree[block].kind.starts_with(kind));
        let written = files_named(&self.texts_of(tree, writes), home, &[]);
        let mut files = files_named(&self.texts_of(tree, |block| !writes(block)), home, self.implied_extensions);
        for value in variables.values() {
            let VariableValue::Text(name) = value else { continue };
            let file = home.join(name);
            if file.is_file() && !files.contains(&file) {
                files.push(file);
            }
        }

        let mut searched = 0;
        while let Some(file) = files.get(searched) {
            searched += 1;
            let Some(script) = script_in(file) else { continue };
            let texts = BTreeSet::from([(self.reading_part)(&script)]);
            let mut named = files_named(&texts, home, self.implied_extensions);
            named.retain(|file| !files.contains(file) && !written.contains(file));
            files.extend(named);
        }
        files
    }

    fn texts_of(&self, tree: &ApolomTree, keep: impl Fn(BlockId) -> bool) -> BTreeSet<String> {
        let mut texts = BTreeSet::new();
        for expression in expressions(tree, keep) {
            let text = expression.text;
            texts.insert(if expression.is_context() { (self.reading_part)(text) } else { text.to_owned() });
        }
        texts
    }
}

/// The files in `home`, or at an absolute path, that these texts may name.
fn files_named(texts: &BTreeSet<String>, home: &Path, implied_extensions: &[&str]) -> Vec<PathBuf> {
    let mut quoted = Vec::new();
    let mut dotted = Vec::new();
    for line in texts.iter().flat_map(|text| text.lines()) {
        let parts: Vec<_> = line.split(['"', '\'']).collect();
        let between_quotes = parts.iter().skip(1).step_by(2);
        quoted.extend(between_quotes.copied());
        // A whole parameter may be a name, and so may a word, as in `exec params.sce;`.
        for part in parts.iter().map(|part| part.trim()) {
            dotted.extend(part.split([' ', ';', ',']).chain([part]).filter(|name| name.contains('.')));
        }
    }
    let spelt_out = quoted.iter().chain(&dotted).filter(|name| name.contains(char::is_alphabetic));
    let mut names: BTreeSet<_> = spelt_out.map(PathBuf::from).collect();

    let used_words: BTreeSet<_> = texts.iter().flat_map(|text| words(text)).collect();
    // `getd` loads every function file of a folder.
    if used_words.contains("getd") {
        for folder in quoted.iter().chain(&[""]).map(Path::new) {
            let functions = names_in(&home.join(folder)).filter(|name| name.ends_with(".sci"));
            names.extend(functions.map(|name| folder.join(name)));
        }
    }
    if !implied_extensions.is_empty() {
        let is_named_by_stem = |name: &String| {
            let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
            implied_extensions.contains(&extension) && used_words.contains(stem)
        };
        names.extend(names_in(home).filter(is_named_by_stem).map(PathBuf::from));
    }
    names.into_iter().map(|name| home.join(name)).filter(|path| path.is_file()).collect()
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = folder.read_dir().into_iter().flatten().filter_map(Result::ok);
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}
