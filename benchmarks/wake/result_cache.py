"""Keeps slow results on disk, the encoders' output above all, so that a rerun skips them."""

import ast
import hashlib
import pickle
import sqlite3
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import wyoming_eveflow
from harness import paths


@cache
def _store(name):
    (paths.CACHE / "wake").mkdir(parents=True, exist_ok=True)
    store = sqlite3.connect(paths.CACHE / "wake" / f"{name}.sqlite", 60, isolation_level=None)
    store.executescript(
        "pragma journal_mode=wal; pragma synchronous=off;"
        "create table if not exists results (key blob primary key, value blob)"
    )
    return store


def digest(*parts):
    return hashlib.sha256(b"".join(parts)).digest()[:16]


@cache
def code_version(*patterns):
    """Changes with these files of the package, but not with their comments or layout."""
    package = Path(wyoming_eveflow.__file__).parent
    files = sorted(path for pattern in patterns for path in package.glob(pattern))
    return digest(*map(_essence, files))


def _essence(path):
    content = path.read_bytes()
    return ast.dump(ast.parse(content)).encode() if path.suffix == ".py" else content


def stored(name, key, compute):
    """What `compute` gave when it was first called for this key."""
    store, key = _store(name), digest(repr(key).encode())
    if row := store.execute("select value from results where key=?", (key,)).fetchone():
        return pickle.loads(row[0])
    value = compute()
    store.execute("replace into results values (?, ?)", (key, pickle.dumps(value)))
    return value


def audio_of(recording):
    """In 16 bits, as a satellite sends it."""

    def load():
        return np.round(np.clip(recording.load(), -1, 1) * 32767).astype(np.int16)

    return stored("audio", (recording.name, recording.room), load) / np.float32(32768)


@dataclass
class _LazyState:
    """The streaming encoder's state after some chunks, computed only if a new chunk follows."""

    key: bytes
    before: "_LazyState | None" = None
    energies: np.ndarray | None = None
    state: list | None = None


def cache_keyword_encoder(model):
    encode = model.encode

    def compute(last):
        chain = [last]
        while chain[-1].state is None:
            chain.append(chain[-1].before)
        for link in reversed(chain[:-1]):
            frames, link.state = encode(link.energies, link.before.state)
            link.before = link.energies = None
        return frames

    def cached(energies, before):
        after = _LazyState(digest(before.key, energies.tobytes()), before, energies)
        return stored("keyword-encoder", after.key, lambda: compute(after)), after

    model.start = _LazyState(digest(model.files.encoder.read_bytes()), state=model.start)
    model.encode = cached


def cache_parakeet_encoder(model):
    encode = model.encode_with_phonetic_layer

    def cached(samples, cancellation):
        key = model.name, digest(samples.tobytes())
        return stored("parakeet-layers", key, lambda: encode(samples, cancellation))

    model.encode_with_phonetic_layer = cached
