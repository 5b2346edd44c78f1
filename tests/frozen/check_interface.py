"""The public interface only grows: every line of interface.txt must still hold.

usage: check_interface.py [--record] [BUILD [LIBDIR]]

A line is a part, a colon and one fact. --record adds the new facts, and never removes one.
It works on a build that lacks some parts, and then adds what the others and the sources show.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from binding_facts import earlier_forms, fortran_facts, python_facts
from command_facts import command_facts
from cxx_facts import cxx_facts

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
RECORD = HERE / "interface.txt"


def output(*command, **environment):
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=False
    )
    return done.stdout + done.stderr


def header_facts(path):
    """Fields are numbered, so that one can be added only at the end of its struct."""
    text = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
    for name, value in re.findall(r"^#define (TUFF_\w+) +([\w]+) *$", text, flags=re.M):
        yield name if name.startswith("TUFF_VERSION_") else f"{name} = {value}"
    text = " ".join(re.sub(r"^#.*", "", text, flags=re.M).split())
    yield from re.findall(r"TUFF_API ([^;]+);", text)
    yield from re.findall(r"static inline ([^;{]+);", text)
    yield from re.findall(r"(typedef [^;{]+);", text)
    for kind, name, body in re.findall(r"typedef (enum|struct) (\w+) \{(.*?)\}", text):
        members = [m.strip() for m in body.split("," if kind == "enum" else ";") if m.strip()]
        for position, member in enumerate(members):
            yield f"{name} {member}" if kind == "enum" else f"{name} {position} {member}"
        if kind == "struct" and members[0] != "uint64_t struct_size":
            yield f"{name} ends after {len(members)}"


def library_facts(path):
    yield "soname " + re.search(r"SONAME +(\S+)", output("objdump", "-p", path))[1]
    for line in output("nm", "--dynamic", "--defined-only", "--format=posix", path).splitlines():
        if line.startswith("tuff_"):
            yield line.split()[0]


def flag_facts(help_text):
    for letter, name, value in re.findall(
        r"^  (?:(-\w), |    )(--[\w-]+)( [A-Z]+\b)?", help_text, flags=re.M
    ):
        for flag in filter(None, (letter, name)):
            yield f"{flag} {'takes a value' if value else 'stands alone'}"


def plot_facts():
    source = (ROOT / "bindings/python/tuff/_plot/__init__.py").read_text()
    yield from re.findall(r'"(--?[a-z][a-z-]*)",', source)


def option_facts():
    source = (ROOT / "docs/reference/options.md").read_text()
    for key, values in re.findall(r"^\| `(\w+)` \|(.*)\|[^|]*\|$", source, flags=re.M):
        yield key
        yield from (f"{key}={word}" for word in re.findall(r"`([a-z]\w*)`", values))


def subcommand_helps(tuff):
    for name in re.findall(r"^  ([a-z]+) ", output(tuff, "--help"), flags=re.M):
        yield name, output(tuff, name, "--help")


def current_facts(build, libdir):
    """Leaves out the parts that this build lacks."""
    tuff = build.resolve() / "bin/tuff"
    helps = dict(subcommand_helps(tuff)) if tuff.exists() else {}
    built = {name: text for name, text in helps.items() if text.startswith("Usage: ")}
    parts = {
        "tuff": list(helps),
        "tuff plot": plot_facts(),
        "options": option_facts(),
        "python": python_facts(),
        "fortran": fortran_facts(),
        "c++": cxx_facts(ROOT / "include"),
    }
    for header in (ROOT / "include").glob("*.h"):
        parts[header.name] = header_facts(header)
    for library in (build / libdir).glob("libtuff*.so"):
        parts[library.stem] = library_facts(library)
    for name, text in built.items():
        parts[f"tuff {name}"] = flag_facts(text)
    return {f"{part}: {fact}" for part, facts in parts.items() for fact in facts} | {
        f"tuff {name}: {fact}" for name, fact in command_facts(tuff, built)
    }


def part_of(fact):
    return fact.split(":")[0]


def main(build=ROOT / "build", libdir="lib", *, record):
    recorded = set(RECORD.read_text().splitlines())
    current = current_facts(Path(build), libdir)
    holding = current.union(*map(earlier_forms, current))
    optional = {"libtuff_mpi", "libtuff_fortran", "libtuff_fortran_mpi", "tuff replay", "tuff pack"}
    lacking = (set(map(part_of, recorded)) if record else optional) - set(map(part_of, current))
    for part in sorted(lacking):
        print(f"skipped: this build has no {part}")
    broken = {fact for fact in recorded - holding if part_of(fact) not in lacking}
    for fact in sorted(broken):
        print("BROKEN:", fact)
    for fact in sorted(current - recorded):
        print("recorded:" if record else "NEW, add it with --record:", fact)
    if record:
        RECORD.write_text("".join(f"{fact}\n" for fact in sorted(recorded | current)))
    return bool(broken or (current - recorded and not record))


if __name__ == "__main__":
    paths = [argument for argument in sys.argv[1:] if argument != "--record"]
    sys.exit(main(*paths, record="--record" in sys.argv))
