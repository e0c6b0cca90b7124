"""Writes boiler.mdl and boiler.slx from one description. Simulink has neither saved nor opened them."""

import zipfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

NOTICE = "Written by models/boiler/build.py of Apolom. Not saved by Simulink."
SOLVER = {"StartTime": "0.0", "StopTime": "60", "FixedStep": "0.2", "SolverName": "FixedStepDiscrete"}
OPC = "http://schemas.openxmlformats.org/package/2006"
MATHWORKS = "http://schemas.mathworks.com"
HEADER = '<?xml version="1.0" encoding="utf-8"?>\n'
SIDS = count(1)

End = tuple[str, int]


@dataclass
class Line:
    source: End
    targets: list[End]
    name: str = ""
    points: str = ""


@dataclass
class Block:
    kind: str
    name: str
    position: list[int]
    params: dict[str, str] = field(default_factory=dict)
    ports: list[int] = field(default_factory=list)
    blocks: list["Block"] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    sid: int = field(default_factory=lambda: next(SIDS))


@dataclass
class Section:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    params: dict[str, str] = field(default_factory=dict)
    children: list["Section"] = field(default_factory=list)


def chain(*names: str) -> list[Line]:
    return [Line((a, 1), [(b, 1)]) for a, b in zip(names, names[1:], strict=False)]


def boiler() -> Block:
    vessel = [
        Block("Inport", "heat", [30, 38, 60, 52]),
        Block("Inport", "relief", [30, 88, 60, 102], {"Port": "2"}),
        Block("Sum", "Net", [110, 20, 140, 120], {"Inputs": "+-"}, [2, 1]),
        Block("Gain", "Expansion", [180, 55, 220, 85], {"Gain": "0.5"}),
        Block("DiscreteIntegrator", "Pressure", [260, 52, 310, 88], {"InitialCondition": "8"}, [1, 1]),
        Block("Outport", "pressure", [360, 63, 390, 77]),
    ]
    controller = [
        Block("Inport", "alarm", [30, 43, 60, 57]),
        Block("UnitDelay", "Sensor lag", [110, 33, 145, 67], {"SampleTime": "-1"}),
        Block("UnitDelay", "Valve lag", [190, 33, 225, 67], {"SampleTime": "-1"}),
        Block("Outport", "control", [280, 43, 310, 57]),
    ]
    vessel_lines = [*chain("heat", "Net", "Expansion", "Pressure", "pressure"), Line(("relief", 1), [("Net", 2)])]
    lags = chain("alarm", "Sensor lag", "Valve lag", "control")
    blocks = [
        Block("Constant", "Burner", [30, 70, 70, 100], {"Value": "2"}),
        Block("SubSystem", "Boiler", [130, 70, 220, 130], {}, [2, 1], vessel, vessel_lines),
        Block("Constant", "Critical level", [230, 160, 270, 190], {"Value": "10"}),
        Block("RelationalOperator", "Alarm", [320, 85, 360, 145], {"Operator": ">"}, [2, 1]),
        Block("SubSystem", "Controller", [440, 90, 530, 140], {}, [1, 1], controller, lags),
        Block("Gain", "Relief valve", [590, 100, 630, 130], {"Gain": "5", "OutDataTypeStr": "double"}),
        Block("Outport", "Indicator", [440, 28, 470, 42]),
    ]
    lines = [
        *chain("Burner", "Boiler"),
        Line(("Boiler", 1), [("Alarm", 1)], "boiler pressure"),
        Line(("Critical level", 1), [("Alarm", 2)], points="[15, 0; 0, -45]"),
        Line(("Alarm", 1), [("Controller", 1), ("Indicator", 1)], "pressure alarm", "[30, 0]"),
        Line(("Controller", 1), [("Relief valve", 1)], "pressure controller"),
        Line(("Relief valve", 1), [("Boiler", 2)], points="[20, 0; 0, 125; -555, 0; 0, -125]"),
    ]
    return Block("SubSystem", "boiler", [], blocks=blocks, lines=lines)


def line_section(owner: Block, line: Line, order: int, is_xml: bool) -> Section:
    sids = {block.name: block.sid for block in owner.blocks}

    def end(side: str, place: End) -> dict[str, str]:
        if is_xml:
            return {side: f"{sids[place[0]]}#{'out' if side == 'Src' else 'in'}:{place[1]}"}
        return {f"{side}Block": place[0], f"{side}Port": str(place[1])}

    params = {"Name": line.name, "ZOrder": str(order), **end("Src", line.source), "Points": line.points}
    section = Section("Line", params={key: value for key, value in params.items() if value})
    if len(line.targets) == 1:
        section.params |= end("Dst", line.targets[0])
        return section
    tops = {block.name: block.position[1] + block.position[3] for block in owner.blocks}
    for index, target in enumerate(line.targets):
        rise = (tops[target[0]] - tops[line.source[0]]) // 2
        bend = {"Points": f"[0, {rise}]"} if rise else {}
        section.children.append(Section("Branch", params={"ZOrder": str(20 + index), **bend, **end("Dst", target)}))
    return section


def system_section(owner: Block, parts: dict[str, Section] | None) -> Section:
    """With `parts`, subsystems go there and leave a reference, as in a split package."""
    system = Section("System", params={"Location": "[100, 100, 900, 500]"})
    if parts is None:
        system.params = {"Name": owner.name, **system.params}
    for order, block in enumerate(owner.blocks, 1):
        section = Section("Block", {"BlockType": block.kind, "Name": block.name, "SID": str(block.sid)})
        section.params = {"Ports": str(block.ports)} if block.ports else {}
        section.params |= {"Position": str(block.position), "ZOrder": str(order), **block.params}
        if block.blocks and parts is not None:
            parts[f"system_{block.sid}"] = system_section(block, parts)
            section.children.append(Section("System", {"Ref": f"system_{block.sid}"}))
        elif block.blocks:
            section.children.append(system_section(block, None))
        system.children.append(section)
    system.children += [line_section(owner, line, n, parts is not None) for n, line in enumerate(owner.lines, 1)]
    return system


def braces(section: Section, indent: str = "") -> str:
    bare = ("BlockType", "Ports", "Position", "Location", "Points", "ZOrder", "SrcPort", "DstPort", "Version")
    values = {key: text if key in bare else f'"{text}"' for key, text in (section.attributes | section.params).items()}
    body = [f"{indent}  {key:<23} {value}\n" for key, value in values.items()]
    body += [braces(child, indent + "  ") for child in section.children]
    return f"{indent}{section.tag} {{\n{''.join(body)}{indent}}}\n"


def xml(section: Section, indent: str = "") -> str:
    head = section.tag + "".join(f' {key}="{value}"' for key, value in section.attributes.items())
    body = [f'{indent}  <P Name="{key}">{value.replace(">", "&gt;")}</P>\n' for key, value in section.params.items()]
    body += [xml(child, indent + "  ") for child in section.children]
    return f"{indent}<{head}>\n{''.join(body)}{indent}</{section.tag}>\n" if body else f"{indent}<{head}/>\n"


def relationships(targets: dict[str, str]) -> str:
    entries = [
        Section("Relationship", {"Id": Path(target).stem, "Target": target, "Type": kind})
        for target, kind in targets.items()
    ]
    return xml(Section("Relationships", {"xmlns": f"{OPC}/relationships"}, children=entries))


def classic(model: Block) -> str:
    root = system_section(model, None)
    root.params["SIDHighWatermark"] = str(model.sid)
    solver = Section("Simulink.SolverCC", params=SOLVER)
    components = Section("Array", params={"Type": "Handle"}, children=[solver])
    sets = Section("Array", params={"Type": "Handle"}, children=[Section("Simulink.ConfigSet", children=[components])])
    params = {"Name": model.name, "Version": "9.2", "Description": NOTICE, "SavedCharacterEncoding": "UTF-8"}
    return braces(Section("Model", params=params, children=[sets, root]))


def package(model: Block) -> dict[str, str]:
    systems: dict[str, Section] = {}
    root = system_section(model, systems)
    root.params["SIDHighWatermark"] = str(model.sid)
    system_type = f"{MATHWORKS}/simulink/2010/relationships/system"
    types = {
        "rels": "application/vnd.openxmlformats-package.relationships+xml",
        "xml": "application/vnd.mathworks.simulink.mdl+xml",
    }
    defaults = [Section("Default", {"ContentType": kind, "Extension": end}) for end, kind in types.items()]
    diagram = Section("Model", children=[Section("System", {"Ref": "system_root"})])
    solver = Section("Object", {"ClassName": "Simulink.SolverCC"}, SOLVER)
    components = Section("Array", {"PropName": "Components", "Type": "Handle"}, children=[solver])
    configuration = Section("Object", {"ClassName": "Simulink.ConfigSet"}, children=[components])
    return {
        "[Content_Types].xml": xml(Section("Types", {"xmlns": f"{OPC}/content-types"}, children=defaults)),
        "_rels/.rels": relationships(
            {
                "simulink/blockdiagram.xml": f"{MATHWORKS}/simulink/2010/relationships/blockDiagram",
                "metadata/coreProperties.xml": f"{OPC}/relationships/metadata/core-properties",
            }
        ),
        "metadata/coreProperties.xml": (
            f'<cp:coreProperties xmlns:cp="{OPC}/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/">'
            f"<cp:category>model</cp:category><dc:description>{NOTICE}</dc:description>"
            "<cp:version>R2021a</cp:version></cp:coreProperties>\n"
        ),
        "simulink/_rels/blockdiagram.xml.rels": relationships({"systems/system_root.xml": system_type}),
        "simulink/blockdiagram.xml": xml(Section("ModelInformation", {"Version": "1.0"}, children=[diagram])),
        "simulink/configSet0.xml": xml(Section("ConfigSet", children=[configuration])),
        "simulink/systems/_rels/system_root.xml.rels": relationships({f"{name}.xml": system_type for name in systems}),
        **{f"simulink/systems/{name}.xml": xml(system) for name, system in (systems | {"system_root": root}).items()},
    }


def main() -> None:
    folder, model = Path(__file__).parent, boiler()
    (folder / "boiler.mdl").write_text(classic(model), newline="\n")
    with zipfile.ZipFile(folder / "boiler.slx", "w") as archive:
        for name, text in package(model).items():
            archive.writestr(zipfile.ZipInfo(name), HEADER + text, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
