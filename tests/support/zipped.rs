//! Zip archives as lists of parts.

use std::io::{Cursor, Read, Write};

pub type Parts = Vec<(String, Vec<u8>)>;

pub fn unpack(bytes: &[u8]) -> Parts {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let part = |index| {
        let (mut entry, mut content) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut content).unwrap();
        (entry.name().unwrap().into_owned(), content)
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(part).collect()
}

pub fn pack(parts: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn text(parts: &Parts, name: &str) -> String {
    String::from_utf8(parts.iter().find(|part| part.0 == name).unwrap().1.clone()).unwrap()
}

/// Replaces a part's text, or adds the part.
pub fn set(parts: &mut Parts, name: &str, text: &str) {
    parts.retain(|part| part.0 != name);
    parts.push((name.into(), text.into()));
}
