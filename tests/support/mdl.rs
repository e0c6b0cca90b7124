//! Small classic models, written in a line or two.

/// `block("Gain", "K", "Gain=2; Commented=on")`
pub fn block(kind: &str, name: &str, params: &str) -> String {
    let pairs = params.split("; ").filter_map(|pair| pair.split_once('='));
    let params: String = pairs.map(|(key, value)| format!("{key} \"{value}\"\n")).collect();
    format!("Block {{\nBlockType {kind}\nName \"{name}\"\nPosition [50, 50, 80, 80]\n{params}}}\n")
}

pub fn subsystem(name: &str, params: &str, contents: &[String]) -> String {
    let head = block("SubSystem", name, params);
    format!("{}System {{\nName \"{name}\"\n{}}}\n}}\n", head.strip_suffix("}\n").unwrap(), contents.concat())
}

/// `lines("A > B, B:2 > C:trigger")`: one unbranched line each.
pub fn lines(list: &str) -> String {
    let end = |side: &str, text: &str| {
        let (block, port) = text.split_once(':').unwrap_or((text, "1"));
        format!("{side}Block \"{block}\"\n{side}Port {port}\n")
    };
    let pairs = list.split(", ").map(|line| line.split_once(" > ").unwrap());
    pairs.map(|(from, to)| format!("Line {{\n{}{}}}\n", end("Src", from), end("Dst", to))).collect()
}

pub fn model(contents: &[String]) -> String {
    format!(
        "Model {{\nName \"m\"\nVersion 9.2\nSavedCharacterEncoding \"UTF-8\"\nSystem {{\nName \"m\"\n{}}}\n}}\n",
        contents.concat()
    )
}
