"""Validates each file NAME.*.json or NAME.*.toml in the current folder against the schema NAME in the given one.

The schemas allow keys that they do not list, so that reports can gain some. Here they do not, so that a key which the
program writes and its schema lacks is found.
"""

import json
import sys
from pathlib import Path

import jsonschema
import tomllib


def closed(schema, is_whole_value=True):
    """A schema that only adds to another, as one of `$defs` or `oneOf` does, must stay open."""
    if not isinstance(schema, dict):
        return schema
    result = dict(schema)
    for key in ("items", "additionalProperties"):
        if key in schema:
            result[key] = closed(schema[key])
    for key in ("properties", "$defs"):
        if key in schema:
            result[key] = {name: closed(part, key == "properties") for name, part in schema[key].items()}
    for key in ("oneOf", "anyOf", "allOf"):
        if key in schema:
            result[key] = [closed(part, False) for part in schema[key]]
    if is_whole_value:
        result["unevaluatedProperties"] = False
    return result


def load(path):
    if path.suffix == ".json":
        return json.loads(path.read_text())
    # Editors hold TOML's dates against a schema as text.
    return json.loads(json.dumps(tomllib.loads(path.read_text()), default=str))


for path in sorted(Path().iterdir()):
    schema = json.loads(Path(sys.argv[1], path.name.split(".")[0] + ".schema.json").read_text())
    problem = jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(closed(schema)).iter_errors(load(path)))
    if problem:
        sys.exit(f"{path}: {problem.json_path}: {problem.message[:500]}")
