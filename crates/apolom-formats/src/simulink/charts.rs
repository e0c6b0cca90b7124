//! Stateflow charts and MATLAB Function blocks: what their outputs carry, and their text.

use std::borrow::Cow;

use apolom_model::{ApolomTree, BlockId, PathIndex, Role, Seal, SignalKind};
use foldhash::HashMap;

use super::{Outline, meaning};
use crate::syntax::{Node, Notation};
use crate::{Detail, digest};

/// Keys that only draw an object, number it or link it to its neighbours.
const NOT_DESIGN: &str = "id SSID ssIdNumber position labelPosition fontSize arrowSize midPoint dataLimits intersection \
    drawStyle windowPosition viewLimits zoomFactor screen viewObj subviewer treeNode linkNode machine chart firstTransition \
    firstJunction firstEvent firstData firstTarget ssIdHighWaterMark chartFileNumber visible subviewS slide created \
    sfVersion editorLayout checksum checksumOld checksumNew sfDemoChecksum exportedFcnChecksum modified creator version quantum";

/// One chart and every object in it.
struct Chart<'a> {
    path: Cow<'a, str>,
    objects: Vec<Node<'a>>,
}

fn is_object(node: &Node) -> bool {
    ["state", "transition", "junction", "data", "event", "message"].iter().any(|tag| node.is(tag))
}

/// The charts, and the objects that belong to none.
fn find_charts(outline: Outline<'_>) -> (Vec<Chart<'_>>, Vec<Node<'_>>) {
    let parts = outline.package.parts.iter().filter(|part| part.name.starts_with("simulink/stateflow"));
    let inline = outline.file.and_then(|file| file.first("Stateflow"));
    let (mut charts, mut loose) = (Vec::new(), Vec::new());
    for top in inline.into_iter().chain(parts.filter_map(|part| outline.part(&part.name))) {
        let nodes = [top].into_iter().chain(top.descendants());
        let own: Vec<_> = nodes.filter(|node| node.is("chart") && node.attribute("Ref").is_none()).collect();
        let first = charts.len();
        charts.extend(
            own.iter().map(|&chart| Chart { path: chart.param("name").unwrap_or_default(), objects: vec![chart] }),
        );
        let mut owners: HashMap<_, _> =
            own.iter().zip(first..).filter_map(|(chart, at)| Some((chart.get("id")?, at))).collect();
        for object in top.descendants().filter(|node| is_object(node) || node.is("target") || node.is("machine")) {
            let owner = if top.syntax.notation == Notation::Xml {
                let before = own.partition_point(|chart| chart.index < object.index).checked_sub(1);
                before.filter(|&at| own[at].span().contains(&object.span().start)).map(|at| first + at)
            } else {
                // Between braces objects lie side by side, and name their chart or their parent by id.
                let parent =
                    || Some(Cow::from(object.param("linkNode")?.trim_matches('[').split(' ').next()?.to_owned()));
                let owner = object.param("chart").or_else(parent).and_then(|id| owners.get(&id).copied());
                owners.extend(object.param("id").zip(owner));
                owner
            };
            match owner {
                Some(owner) => charts[owner].objects.push(object),
                None => loose.push(object),
            }
        }
    }
    (charts, loose)
}

pub(super) fn read(outline: Outline, tree: &mut ApolomTree, detail: Detail) {
    let (charts, loose) = find_charts(outline);
    let blocks: Vec<_> = if charts.is_empty() {
        Vec::new()
    } else {
        let paths = PathIndex::new(tree);
        charts.iter().map(|chart| paths.find(&chart.path).first().copied()).collect()
    };
    for (chart, block) in charts.iter().zip(blocks) {
        if let Some(block) = block {
            tree[block].traits.seal = Some(Seal::Generated);
            declare_outputs(chart, block, tree);
        }
        match block {
            _ if detail == Detail::Wiring => {}
            Some(block) => describe_chart(chart, block, tree),
            None => {
                _ = tree
                    .opaque
                    .insert(format!("Stateflow chart {}", chart.path), digest(describe(&chart.objects).as_bytes()))
            }
        }
    }
    if detail == Detail::Everything && !charts.is_empty() {
        tree[BlockId::ROOT].params.push("Stateflow", describe(&loose));
    }
}

fn declare_outputs(chart: &Chart, block: BlockId, tree: &mut ApolomTree) {
    let ports: HashMap<_, _> = (tree.children(block).iter())
        .filter_map(|&child| match tree[child].role {
            Role::Output { port, .. } => Some((tree[child].name.trim_end_matches("()").to_owned(), port)),
            _ => None,
        })
        .collect();
    for &object in &chart.objects {
        let port = object.get("name").and_then(|name| ports.get(&*name).copied());
        if port.is_some() && object.param("scope").is_some_and(|scope| scope.starts_with("OUTPUT")) {
            tree[block].traits.declared.push((port, output_kind(object)));
        }
    }
}

fn output_kind(object: Node) -> SignalKind {
    let deep = |key: &str| {
        object.descendants().find(|node| node.is_param() && node.key() == key).map(Node::text).unwrap_or_default()
    };
    let data_type = deep("dataType");
    match meaning::kind_of_type(&data_type) {
        _ if deep("trigger") == "FUNCTION_CALL_EVENT" => SignalKind::FunctionCall,
        _ if object.is("message") || deep("isMessage") == "1" => SignalKind::Message,
        _ if deep("isDynamic") == "1" => SignalKind::VariableSize,
        Some(kind) => kind,
        None if deep("complexity") == "SF_COMPLEX_YES" => SignalKind::Complex,
        None if meaning::is_matrix_size(&deep("size")) => SignalKind::Matrix,
        None if data_type.starts_with("Inherit") => SignalKind::Unknown,
        None => SignalKind::Numeric,
    }
}

fn describe_chart(chart: &Chart, block: BlockId, tree: &mut ApolomTree) {
    let scripts = chart.objects.iter().filter_map(|object| object.first("eml")?.param("script"));
    let script = scripts.collect::<Vec<_>>().join("\n");
    if !script.is_empty() {
        tree[block].params.push("Script", script);
    }
    tree[block].params.push("Chart", describe(&chart.objects));
}

fn title(node: Node) -> String {
    let text = node.param("labelString").or_else(|| node.get("name")).unwrap_or_default();
    text.lines().next().unwrap_or(node.tag()).into()
}

/// Names, by node, for the junctions and for the states that their titles do not tell apart.
fn marks(objects: &[Node]) -> HashMap<u32, String> {
    let mut alike = HashMap::<_, Vec<_>>::default();
    for &end in objects.iter().filter(|object| object.is("state") || object.is("junction")) {
        alike.entry(title(end)).or_default().push(end);
    }
    let mut marks = HashMap::default();
    for (title, ends) in alike.iter().filter(|(_, ends)| ends.len() > 1 || ends[0].is("junction")) {
        for (end, count) in ends.iter().zip(1..) {
            // Old releases have no stable id.
            let stable_id = end.attribute("SSID").or_else(|| end.param("ssIdNumber"));
            marks.insert(end.index, format!("{title} {}", stable_id.unwrap_or(format!("#{count}").into())));
        }
    }
    marks
}

/// A line for each object, in an order that does not depend on how the file numbers them.
fn describe(objects: &[Node]) -> String {
    let id = |node: Node| {
        node.attribute("SSID").or_else(|| node.param("SSID")).or_else(|| node.param("id")).map(Cow::into_owned)
    };
    let marks = marks(objects);
    let label = |node: Node| marks.get(&node.index).cloned().unwrap_or_else(|| title(node));
    let labels: HashMap<_, _> = objects.iter().filter_map(|&node| Some((id(node)?, label(node)))).collect();
    let mut parents = HashMap::default();
    for &object in objects.iter().filter(|object| object.is("state")) {
        parents.extend(object.all("Children").flat_map(Node::sections).map(|child| (child.index, label(object))));
    }
    let line = |&object: &Node| {
        let link = object.param("treeNode").or_else(|| object.param("linkNode"));
        let by_link = link.and_then(|link| Some(link.trim_matches('[').split(' ').next()?.to_owned()));
        let by_link = by_link.filter(|parent| objects.first().and_then(|&chart| id(chart)).as_ref() != Some(parent));
        let parent = parents.get(&object.index).or_else(|| labels.get(&by_link?));
        let mut facts = Vec::from_iter(parent.map(|parent| format!("in {parent}")));
        facts.extend(marks.get(&object.index).map(|mark| format!("as {mark}")));
        for end in ["src", "dst"] {
            facts.extend(
                object.first(end).and_then(id).and_then(|id| labels.get(&id)).map(|label| format!("{end} {label}")),
            );
        }
        collect_facts(object, &mut facts);
        facts.retain(|fact| !(fact.starts_with("name=") && (object.is("chart") || object.is("machine"))));
        facts.sort();
        let text = object.param("labelString").unwrap_or_default();
        format!("{} {}  ({})", object.tag(), text.trim().replace('\n', "\n    "), facts.join(", "))
    };
    // A truth table's own cells say all that the objects made from them do.
    let is_derived =
        |object: &Node| object.first("autogen").and_then(|own| own.param("isAutoCreated")).as_deref() == Some("1");
    let mut lines: Vec<_> = objects.iter().filter(|object| !is_derived(object)).map(line).collect();
    lines.sort();
    lines.join("\n")
}

fn collect_facts(node: Node, facts: &mut Vec<String>) {
    let skipped = |key: &str| {
        matches!(key, "labelString" | "script" | "Children") || NOT_DESIGN.split_ascii_whitespace().any(|k| k == key)
    };
    let values = node.attributes().into_iter().chain(node.params());
    facts.extend(
        values
            .filter(|(key, value)| !skipped(key) && !value.is_empty())
            .map(|(key, value)| format!("{key}={}", cells_in(&value))),
    );
    for section in node.sections() {
        match section.attribute("PropName").filter(|_| section.is("Array")) {
            Some(name) if skipped(&name) => {}
            Some(name) => {
                let cells = section.descendants().filter(|cell| cell.children().next().is_none());
                facts.push(format!("{name}={}", cells.map(Node::text).collect::<Vec<_>>().join("|")));
            }
            None if skipped(section.tag()) => {}
            None if section.children().next().is_none() && !section.text().trim().is_empty() => {
                facts.push(format!("{}={}", section.tag(), section.text()))
            }
            None => collect_facts(section, facts),
        }
    }
}

/// Between braces, a cell array of text is one value: `100 C1x2{T"a",T"b"}`.
fn cells_in(value: &str) -> String {
    let cells = || value.strip_prefix("100 C")?.split_once("{T\"")?.1.strip_suffix("\"}");
    cells().map_or_else(|| value.into(), |cells| cells.replace("\",T\"", "|"))
}
