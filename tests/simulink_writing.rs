//! The bytes of the edit, for each container, release and encoding.

use insta::assert_snapshot;

use crate::support::mdl::{block, lines, model};
use crate::support::zipped::{self, Parts};
use crate::support::{Scratch, repository};

const MAPPING: &str =
    "[signals]\ncontrol = \"Controller/Valve lag\"\nalarm = { block = \"Alarm\", format = \"timeseries\" }\n";

fn boiler_parts() -> Parts {
    zipped::unpack(&std::fs::read(repository("models/boiler/boiler.slx")).unwrap())
}

fn instrument(name: &str, bytes: &[u8], mapping: &str) -> Vec<u8> {
    let scratch = Scratch::new();
    scratch.write(name, bytes).write("map.toml", mapping).apolom(&format!("instrument {name} --map map.toml")).exits(0);
    scratch.read(&name.replace('.', "_instrumented."))
}

fn changed_lines(old: &[u8], new: &[u8]) -> String {
    let flatten = |bytes: &[u8]| match bytes.starts_with(b"PK") {
        true => zipped::unpack(bytes)
            .into_iter()
            .flat_map(|(name, part)| [format!("== {name}\n").into_bytes(), part])
            .flatten()
            .collect(),
        false => bytes.to_vec(),
    };
    let scratch = Scratch::new();
    scratch.write("old", flatten(old)).write("new", flatten(new));
    let diff = scratch
        .command("git", &["diff", "--no-index", "--no-ext-diff", "--no-color", "--patience", "-U1", "old", "new"])
        .output();
    String::from_utf8(diff.unwrap().stdout).unwrap().lines().skip(4).map(|line| format!("{line}\n")).collect()
}

fn edit_of(name: &str, bytes: &[u8]) -> String {
    changed_lines(bytes, &instrument(name, bytes, MAPPING))
}

fn text_package() -> String {
    let part = |(name, bytes): &(String, Vec<u8>)| {
        format!("__MWOPC_PART_BEGIN__ /{name}\n{}\n", String::from_utf8_lossy(bytes))
    };
    let parts: String = boiler_parts().iter().map(part).collect();
    format!(
        "# MathWorks OPC Text Package\nModel {{\n  Version  10.4\n}}\n__MWOPC_PACKAGE_BEGIN__ R2021b\n{parts}__MWOPC_PACKAGE_END__\n"
    )
}

#[test]
fn classic() {
    assert_snapshot!(edit_of("boiler.mdl", &std::fs::read(repository("models/boiler/boiler.mdl")).unwrap()));
}

#[test]
fn split() {
    assert_snapshot!(edit_of("boiler.slx", &zipped::pack(&boiler_parts())));
}

#[test]
fn text() {
    assert_snapshot!(edit_of("boiler.mdl", text_package().as_bytes()));
}

#[test]
fn single() {
    let mut parts = boiler_parts();
    let mut diagram = zipped::text(&parts, "simulink/blockdiagram.xml");
    while let Some((_, rest)) = diagram.split_once("<System Ref=\"") {
        let name = rest.split('"').next().unwrap();
        let system = zipped::text(&parts, &format!("simulink/systems/{name}.xml"));
        let inline = system.split_once('\n').unwrap().1.trim_end().replace('\n', "\n    ");
        diagram = diagram.replace(&format!("<System Ref=\"{name}\"/>"), &inline);
    }
    parts.retain(|part| !part.0.contains("systems/"));
    zipped::set(&mut parts, "simulink/blockdiagram.xml", &diagram);
    assert_snapshot!(edit_of("boiler.slx", &zipped::pack(&parts)));
}

#[test]
fn a_json_diagram_is_read_and_left_alone() {
    let mut parts = boiler_parts();
    parts.retain(|part| !part.0.contains("blockdiagram") && !part.0.contains("configSet"));
    zipped::set(
        &mut parts,
        "simulink/blockDiagram.json",
        r#"{"BlockDiagram":{"SimulationSettings":{"SimulationMode":"rapid"}}}"#,
    );
    let solver = r#"{"_object_class":"Simulink.SolverCC","_properties":{"StopTime":"5"}}"#;
    let output = r#"{"_object_class":"Simulink.DataIOCC","_properties":{"OutputOption":"SpecifiedOutputTimes"}}"#;
    zipped::set(
        &mut parts,
        "simulink/configSet0.json",
        &format!(r#"{{"_properties":{{"Components":{{"_elements":[{solver},{output}]}}}}}}"#),
    );
    let scratch = Scratch::new();
    scratch.write("m.slx", zipped::pack(&parts)).write("map.toml", MAPPING);
    assert_eq!(scratch.apolom("inspect m.slx --format json").json()["solver"]["StopTime"], "5");
    let said = scratch.apolom("instrument m.slx --map map.toml").exits(0).err;
    assert!(said.contains("simulation mode is `rapid`") && said.contains("specified output only"), "{said}");
    let copy = zipped::unpack(&scratch.read("m_instrumented.slx"));
    assert_eq!(zipped::text(&copy, "simulink/blockDiagram.json"), zipped::text(&parts, "simulink/blockDiagram.json"));
    assert_eq!(scratch.apolom("inspect m_instrumented.slx --format json").json()["dumpers"], 2);
}

#[test]
fn r2020_lists_the_children_of_the_root_beside_it() {
    let mut parts = boiler_parts();
    let relationships =
        zipped::text(&parts, "simulink/systems/_rels/system_root.xml.rels").replace("Target=\"", "Target=\"systems/");
    parts.retain(|part| !part.0.contains("systems/_rels"));
    zipped::set(&mut parts, "simulink/_rels/blockdiagram.xml.rels", &relationships);
    let copy = zipped::unpack(&instrument("m.slx", &zipped::pack(&parts), "[signals]\na = \"Alarm\""));
    assert!(zipped::text(&copy, "simulink/_rels/blockdiagram.xml.rels").contains("Target=\"systems/system_19.xml\""));
    assert!(!copy.iter().any(|part| part.0.contains("systems/_rels")));
}

#[test]
fn line_ends_survive() {
    for text in [text_package(), std::fs::read_to_string(repository("models/boiler/boiler.mdl")).unwrap()] {
        let with_crlf = instrument("m.mdl", text.replace('\n', "\r\n").as_bytes(), MAPPING);
        let with_lf = instrument("m.mdl", text.as_bytes(), MAPPING);
        assert_eq!(String::from_utf8(with_crlf).unwrap(), String::from_utf8(with_lf).unwrap().replace('\n', "\r\n"));
    }
}

#[test]
fn names_keep_their_bytes_in_every_encoding() {
    // The Shift_JIS and GBK names end in the byte of a backslash.
    let names: [(&str, &str, &[u8]); 4] = [
        ("windows-1252", "Größe€", b"Gr\xf6\xdfe\x80"),
        ("Shift_JIS", "表", b"\x95\x5c"),
        ("GBK", "昞", b"\x95\x5c"),
        ("UTF-8", "速度", "速度".as_bytes()),
    ];
    for (encoding, name, bytes) in names {
        let text = model(&[block("Clock", "@", ""), block("Gain", "K", "")]).replace("UTF-8", encoding);
        let original: Vec<u8> = text.as_bytes().split(|&byte| byte == b'@').collect::<Vec<_>>().join(bytes);
        let copy = instrument("m.mdl", &original, &format!("[signals]\nt = \"{name}\""));
        let quoted = [b"\"", bytes, b"\"\n"].concat();
        assert_eq!(copy.windows(quoted.len()).filter(|window| *window == quoted).count(), 2, "{encoding}");
    }
}

#[test]
fn old_releases_get_their_own_keys() {
    let text =
        model(&[block("Clock", "C", ""), block("Gain", "K", ""), lines("C > K")]).replace("Version 9.2", "Version 6.3");
    assert_snapshot!(changed_lines(text.as_bytes(), &instrument("m.mdl", text.as_bytes(), "[signals]\nt = \"C\"")));
}

#[test]
fn sids_continue_above_blocks_annotations_and_the_watermark_of_their_scope() {
    let inner = ["SIDHighWatermark \"9\"\n".into(), block("Clock", "C", "SID=4:2")];
    let root = [
        "SIDHighWatermark \"5\"\n".into(),
        crate::support::mdl::subsystem("S", "SID=4", &inner),
        block("Clock", "C", "SID=6"),
    ];
    let text = model(&[root.concat(), "Annotation {\nSID \"8\"\n}\n".into()]);
    let copy = String::from_utf8(instrument("m.mdl", text.as_bytes(), "[signals]\na = \"C\"\nb = \"S/C\"")).unwrap();
    let sids: Vec<_> =
        copy.lines().filter(|line| line.contains("SID")).map(|line| line.split('"').nth(1).unwrap()).collect();
    assert_eq!(sids, ["12", "4", "13", "4:2", "4:10", "4:11", "4:12", "4:13", "6", "9", "10", "11", "12", "8"]);
}

#[test]
fn xml_lines_that_name_their_blocks_stay_that_way() {
    let line = r#"<Line><P Name="SrcBlock">C</P><P Name="SrcPort">1</P><P Name="DstBlock">K</P><P Name="DstPort">1</P></Line>"#;
    let blocks = r#"<Block BlockType="Clock" Name="C" SID="1"/><Block BlockType="Gain" Name="K" SID="2"/>"#;
    let diagram = format!("<ModelInformation><Model><System>{blocks}{line}</System></Model></ModelInformation>");
    let copy = instrument(
        "m.slx",
        &zipped::pack(&[("simulink/blockdiagram.xml".into(), diagram.into())]),
        "[signals]\nt = \"C\"",
    );
    let diagram = zipped::text(&zipped::unpack(&copy), "simulink/blockdiagram.xml");
    assert_eq!([">C</P>", "<Branch>", "#"].map(|text| diagram.matches(text).count()), [1, 2, 0]);
}
