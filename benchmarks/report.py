"""What every benchmark needs to report its figures."""

import os
import platform
import re
from pathlib import Path

import numpy as np


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    name = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    features = [flag for flag in ("avx2", "avx512_vnni", "asimddp") if flag in cpuinfo.split()]
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {name[1] if name else platform.machine()} ({', '.join(features)})"


def stock_exports() -> Path:
    """The int8 exports that the peers run, in the folders `onnx-asr` and `sherpa`."""
    if not (folder := os.environ.get("EVEFLOW_STOCK_EXPORTS")):
        raise SystemExit("Set EVEFLOW_STOCK_EXPORTS; see docs/reference/benchmarks.md")
    return Path(folder)


def rate_interval(counts, totals=None) -> tuple[float, float, float]:
    """sum(counts) / sum(totals), and its 95% interval from resampling the clips."""
    counts = np.asarray(counts, float)
    totals = np.ones_like(counts) if totals is None else np.asarray(totals, float)
    draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
    rates = counts[draws].sum(axis=1) / np.maximum(totals[draws].sum(axis=1), 1e-9)
    low, high = np.percentile(rates, [2.5, 97.5])
    return counts.sum() / totals.sum(), low, high


def print_table(header, rows) -> None:
    """In Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print(flush=True)
