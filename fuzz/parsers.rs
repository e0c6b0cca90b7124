//! Feeds the parser that `PARSER` names. `run` has the names, and seeds each.
#![no_main]

use std::io::{Cursor, Write};
use std::path::PathBuf;

use apolom_diag::{Diagnostic, Source};
use apolom_formats::{Detail, DictionaryFile, Document};
use apolom_instrument::{Mapping, plan};
use apolom_spec::stl::{Dialect, Judged, translate};
use apolom_spec::{SignalInfo, Signals, Spec, compile};
use apolom_trace::{Block, Progress, Reading, open};

const DIAGRAM: &str = r#"<XcosDiagram><mxGraphModel><root><BasicBlock id="a" interfaceFunctionName="CONST_m">
<ScilabString as="exprs" binary="true" position="0"/><Array as="realParameters" binary="true" position="2"/>
</BasicBlock></root></mxGraphModel></XcosDiagram>"#;

fn model(bytes: Vec<u8>) -> apolom_diag::Result<()> {
    let document = Document::parse("m", bytes, Detail::Everything)?;
    let mapping = Mapping::parse(Source::new("", "[[select]]\nblocks = '**'"))?;
    document.write(&plan(document.tree(), "m", document.dialect(), &mapping, &|_| None)?.edits).map(drop)
}

/// Stored, so that a checksum does not hide the parts from the fuzzer.
fn zipped<'a>(parts: impl IntoIterator<Item = (&'a [u8], &'a [u8])>) -> Option<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        let options = zip::write::SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
        archive.start_file(str::from_utf8(name).ok()?, options).ok()?;
        archive.write_all(bytes).ok()?;
    }
    Some(archive.finish().ok()?.into_inner())
}

fn data_dictionary(bytes: Vec<u8>) {
    _ = DictionaryFile::parse(bytes).map(|file| (file.types(), file.changes_to(&file)));
}

fn on_disk(name: &str, bytes: &[u8]) -> PathBuf {
    let path = std::env::temp_dir().join(format!("{}-{name}", std::process::id()));
    std::fs::write(&path, bytes).expect("the temporary folder can be written");
    path
}

fn log(bytes: &[u8]) -> apolom_diag::Result<()> {
    let log = apolom_logs::Log::open(&on_disk("log", bytes), &<_>::default())?;
    for signal in log.signals.iter().take(8) {
        let reading = Reading { columns: signal.columns.iter().copied().take(4).collect(), ..Reading::default() };
        let (mut stream, mut block) = (open(&*log.tables[signal.table], &reading)?, Block::default());
        for _ in 0..4 {
            if stream.read(&mut block)? != Progress::Rows {
                break;
            }
        }
    }
    Ok(())
}

struct AnySignal;

impl Signals for AnySignal {
    fn signal(&self, name: &str) -> Result<Option<SignalInfo>, Diagnostic> {
        Ok(Some(SignalInfo { shape: vec![3; name.matches('v').count().min(2)], is_text: name == "event" }))
    }

    fn has(&self, _: &str) -> bool {
        false
    }

    fn label(&self, text: &str, code: Option<f64>) -> f64 {
        code.unwrap_or(text.len() as f64)
    }
}

fn spec(text: &str) {
    let options = apolom_spec::Options { with_margins: true, ..<_>::default() };
    _ = compile(&Spec::parse(Source::new("s.trio", text)), &AnySignal, &options).map_err(|error| error.to_string());
}

fn stl(text: &str) {
    for dialect in [Dialect::Breach, Dialect::Rtamt, Dialect::MoonLight] {
        match translate(&Source::new("f", text), dialect, Judged::AtStart) {
            Ok(translation) => spec(&translation.text),
            Err(error) => _ = error.to_string(),
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match std::env::var("PARSER").expect("PARSER is set").as_str() {
        "mdl" | "xcos" => _ = model(bytes.into()),
        "package" if bytes.starts_with(b"#") || bytes.starts_with(b"PK") => _ = model(bytes.into()),
        "package" => {
            let pieces: Vec<_> = bytes.split(|&byte| byte == 0).collect();
            _ = zipped(pieces.as_chunks().0.iter().map(|&[name, part]| (name, part))).map(model);
        }
        "dictionary" => {
            _ = zipped([(&b"content.xml"[..], DIAGRAM.as_bytes()), (b"dictionary/dictionary.ser", bytes)]).map(model)
        }
        "sldd" if bytes.starts_with(b"<") => _ = zipped([(&b"data/chunk0.xml"[..], bytes)]).map(data_dictionary),
        "sldd" => data_dictionary(bytes.into()),
        "log" | "mdf" | "ulog" => _ = log(bytes),
        "stl" => stl(&String::from_utf8_lossy(bytes)),
        "spec" => spec(&String::from_utf8_lossy(bytes)),
        _ => {
            let path = on_disk("diagram.puml", bytes).display().to_string();
            spec(&format!("machine m from \"{path}\" {{ state: event }}"));
            spec(&format!("scenario s from \"{path}\" {{ events: event }}\nscenario t from \"{path}\""));
        }
    }
});
