"""usage: add_licences.py ENVIRONMENT WHEEL_FOLDER

Gives an unpacked wheel the licence of each library that auditwheel copied into it, from the package
of the conda environment that the library came from. It fails on a library of any other origin.
"""

from __future__ import annotations

import importlib.metadata
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

INSIDE_BLOSC2 = {"lz4-c", "zfp", "zlib-ng", "zstd"}


class Package(NamedTuple):
    name: str
    version: str
    licence: str
    files: list[Path]
    texts: list[Path]


def packages_of(environment: Path) -> Iterator[Package]:
    for path in environment.glob("conda-meta/*.json"):
        record = json.loads(path.read_text())
        unpacked = Path(record["link"]["source"])
        texts = sorted(text for text in unpacked.glob("*/licenses/**/*") if text.is_file())
        files = [Path(file) for file in record["files"] if file.startswith("lib/")]
        yield Package(record["name"], record["version"], record.get("license", ""), files, texts)
    blosc2 = importlib.metadata.distribution("blosc2")
    files = [Path(file.locate()) for file in blosc2.files or ()]
    texts = [file for file in files if file.match("*.dist-info/licenses/LICENSE.txt")]
    yield Package("blosc2", blosc2.version, "BSD-3-Clause", files, texts)


def origin_of(library: Path, packages: dict[str, Package]) -> str:
    name = re.sub(r"-[0-9a-f]{8}(?=\.so)", "", library.name)  # auditwheel has added a hash
    for package in packages.values():
        if any(file.name == name for file in package.files):
            return package.name
    sys.exit(f"the wheel has {name}, which is from no package of the environment")


def main(environment: Path, wheel: Path) -> None:
    packages = {package.name: package for package in packages_of(environment)}
    carried = {origin_of(library, packages) for library in wheel.glob("*.libs/*")} | INSIDE_BLOSC2
    (info,) = wheel.glob("*.dist-info")

    terms, fields = [], ""
    for name, version, licence, _, texts in map(packages.__getitem__, sorted(carried)):
        if not texts:
            sys.exit(f"conda's cache has lost the licence of {name}: delete {environment}")
        if "GCC-exception" in licence:  # GCC's packages have the exception, but not the GPL itself
            texts += [t for t in packages["binutils_impl_linux-64"].texts if t.name == "COPYING3"]
        for text in texts:
            relative = f"{name}-{version}/{str(text).rpartition('/licenses/')[2]}"
            copy = info / "licenses" / relative
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(text.read_bytes())
            fields += f"\nLicense-File: {relative}"
        terms.append(f"({licence})" if " " in licence else licence)

    def extend(line: re.Match[str]) -> str:
        return f"License-Expression: {' AND '.join(dict.fromkeys([line[1], *terms]))}{fields}"

    metadata = (info / "METADATA").read_text("utf-8")
    metadata = re.sub(r"^License-Expression: (.*)", extend, metadata, count=1, flags=re.M)
    (info / "METADATA").write_text(metadata, "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
