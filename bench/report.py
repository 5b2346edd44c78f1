"""Medians of a workload's runs, as ratios to tuff's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

from contenders import ENGINES, Contender
from runner import Run
from workloads import Workload

MIB = 1 << 20
LEGEND = """\
ms: the median. spread: slowest less fastest, of the median. x tuff: above 1, tuff is faster.
+MiB: peak memory of a rank above its own data. stored: all files, of the raw data.
meta B, other B: bytes a block outside the data files; and in all files beyond the raw data.
"""


@dataclass
class Result:
    work: Workload
    runs: dict[Contender, list[Run]]
    left_out: list[str]

    def seconds(self, who: Contender) -> float:
        return median(run.seconds for run in self.runs[who])

    def ratio(self, who: Contender) -> float | None:
        tuff = self.of("tuff")
        return self.seconds(who) / self.seconds(tuff[0]) if tuff else None

    def of(self, engine: str) -> list[Contender]:
        return [who for who in self.runs if who.engine == engine]

    def best(self, engine: str) -> Contender | None:
        return min((who for who in self.of(engine) if who.same_job), key=self.seconds, default=None)

    def compression(self, who: Contender) -> float | None:
        stored = self.runs[who][-1].file_bytes
        return self.work.data.raw_bytes / stored if stored else None

    def extra_mib(self, who: Contender) -> float | None:
        extra = [run.extra_bytes / MIB for run in self.runs[who] if run.extra_bytes is not None]
        return median(extra) if extra else None

    def as_json(self) -> dict[str, Any]:
        rows = {
            who.label: {
                "seconds": self.seconds(who),
                "ratio": self.ratio(who),
                "runs": [asdict(run) for run in runs],
            }
            for who, runs in self.runs.items()
        }
        return {**asdict(self.work), "contenders": rows, "left_out": self.left_out}


def cell(value: float | None, digits: int) -> str:
    return f"{'-' if value is None else f'{value:,.{digits}f}':>10}"


def row(result: Result, who: Contender) -> str:
    runs, data = result.runs[who], result.work.data
    times = [run.seconds for run in runs]
    line = f"  {who.label:<38}{cell(1e3 * median(times), 3)}"
    line += f"{(max(times) - min(times)) / median(times):>8.0%}{cell(result.ratio(who), 2)}"
    line += cell(result.extra_mib(who), 1)
    total, metadata = runs[-1].file_bytes, runs[-1].metadata_bytes
    if total is not None and metadata is not None:
        line += cell(total / data.raw_bytes, 3) + cell(metadata / data.block_count, 2)
        line += cell(None if data.compressed else (total - data.raw_bytes) / data.block_count, 2)
    return line


def table(result: Result) -> str:
    work = result.work
    columns = ["x tuff", "+MiB", *["stored", "meta B", "other B"] * work.writes]
    lines = [
        f"{work.name}: {work.title} ({work.data.raw_bytes / MIB:,.1f} MiB)",
        f"{'ms':>50}{'spread':>8}" + "".join(f"{column:>10}" for column in columns),
        *(row(result, who) for who in result.runs),
        *(f"  {engine} is left out: it is not installed" for engine in result.left_out),
    ]
    return "\n".join(lines) + "\n"


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def summary_row(result: Result, tuff: Contender) -> list[str]:
    def against(peer: Contender | None) -> str:
        if peer is None:
            return ""
        ratio = result.seconds(peer) / result.seconds(tuff)
        return f"**{figure(ratio)}**" if ratio < 1 else figure(ratio)

    def listed(measure: Callable[[Contender], float | None], *rows: Contender | None) -> str:
        return ", ".join(filter(None, (figure(measure(who)) for who in rows if who)))

    work, best, first = result.work, result.best("adios2"), tuff == result.of("tuff")[0]
    default = next((who for who in result.of("adios2") if who.setting == "default"), None)
    return [
        work.name * first,
        work.title * first,
        f"`{tuff.setting}`" if tuff.setting else "",
        figure(1e3 * result.seconds(tuff)),
        *map(against, (best, default, *map(result.best, ENGINES[2:]))),
        listed(result.compression, tuff, best, result.best("sz3")) * work.data.compressed,
        listed(result.extra_mib, tuff, best),
    ]


def summary(results: list[Result]) -> str:
    """The table of docs/reference/performance.md."""
    peers = ["ADIOS2's best", "ADIOS2's default", "HDF5", "POSIX", "SZ3"]
    head = ["", "Workload", "Setting", "tuff, ms", *peers, "Compression", "MiB"]
    rows = [head, *(summary_row(x, tuff) for x in results for tuff in x.of("tuff"))]
    lines = [f"| {' | '.join(cells)} |".replace("  ", " ") for cells in rows]
    lines.insert(1, "|---" * 3 + "|--:" * (len(head) - 3) + "|")
    return "\n".join(lines)
