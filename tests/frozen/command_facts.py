"""The exit statuses and JSON keys of the command lines in commands.txt."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
# Objects whose keys are the user's names, or numbers.
MAPPINGS = re.compile(r"variables|attributes|attribute_types|variables\.\*\.steps")


def make_inputs(folder):
    """The golden datasets, one that has lost data, one with waiting ranks, and an archive."""
    golden = HERE.parent / "golden/v1"
    for dataset in golden.iterdir():
        (folder / dataset.name).symlink_to(dataset)
    cut = shutil.copytree(golden / "blocks.tuff", folder / "cut.tuff")
    (cut / "data.1.1").unlink()
    (cut / "data.1.0").write_bytes(bytes(40))
    waiting = shutil.copytree(golden / "unclosed.tuff", folder / "waiting.tuff")
    (waiting / "waiting.0").write_text("0 3 commit 1 1700000000000 2000 0\n")
    (waiting / "waiting.1").write_text("1 3 commit 1 1700000009000 2000 0\n")
    shutil.make_archive(folder / "blocks", "zip", golden, "blocks.tuff")
    (folder / "taken.tuff").write_text("a file")


def paths_in(value, path):
    if isinstance(value, list):
        for item in value:
            yield from paths_in(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            below = f"{path}.{'*' if MAPPINGS.fullmatch(path) else key}".lstrip(".")
            yield below
            yield from paths_in(item, below)


def key_facts(command, text):
    if command != "inspect":
        return set(paths_in(json.loads(text), "")) if text else set()
    lines = map(json.loads, text.splitlines())
    return {path for line in lines for path in paths_in(line, line.get("record") or line["entry"])}


def command_facts(tuff, helps):
    """Pairs of a command and a fact, for the commands in helps."""
    lines = [line for line in (HERE / "commands.txt").read_text().splitlines() if line[0] != "#"]
    for command, text in helps.items():
        has_json = any(line.startswith(f"{command} --json") for line in lines)
        assert has_json or "--json" not in text, f"commands.txt lacks a line for {command} --json"
        lines.append(f"{command} --no-such-flag")
    with tempfile.TemporaryDirectory() as scratch:
        make_inputs(Path(scratch))
        for line in lines:
            command, *arguments = line.split()
            if command not in helps:
                continue
            done = subprocess.run(
                [tuff, command, *arguments], cwd=scratch, capture_output=True, check=False
            )
            shutil.rmtree(Path(scratch, "out.tuff"), ignore_errors=True)
            yield command, f"{' '.join(arguments)} exits with {done.returncode}"
            if "--json" in arguments:
                yield from ((command, f"JSON {key}") for key in key_facts(command, done.stdout))
