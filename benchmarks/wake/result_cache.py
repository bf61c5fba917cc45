"""Remembers the keyword encoder's output and each engine's results, so that a rerun skips them."""

import hashlib
import io
import sqlite3
from dataclasses import dataclass

import numpy as np

from harness import paths


class Store:
    def __init__(self, name):
        paths.CACHE.mkdir(parents=True, exist_ok=True)
        path = paths.CACHE / f"{name}.sqlite"
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
        self._db.executescript(
            "pragma journal_mode=wal; pragma synchronous=off;"
            "create table if not exists arrays (key blob primary key, value blob)"
        )

    def get(self, key, compute):
        if row := self._db.execute("select value from arrays where key=?", (key,)).fetchone():
            return np.load(io.BytesIO(row[0]))
        value, buffer = compute(), io.BytesIO()
        np.save(buffer, value)
        self._db.execute("replace into arrays values (?, ?)", (key, buffer.getvalue()))
        return value


def digest(*parts):
    return hashlib.sha256(b"".join(parts)).digest()[:16]


@dataclass
class LazyState:
    """The streaming encoder's state after some chunks, computed only if a new chunk follows."""

    key: bytes
    before: "LazyState | None" = None
    energies: np.ndarray | None = None
    state: list | None = None


def cache_keyword_encoder(model):
    store, encode = Store("keyword-encoder"), model.encode

    def compute(last):
        chain = [last]
        while chain[-1].state is None:
            chain.append(chain[-1].before)
        for link in reversed(chain[:-1]):
            frames, link.state = encode(link.energies, link.before.state)
            link.before = link.energies = None
        return frames

    def cached(energies, before):
        after = LazyState(digest(before.key, energies.tobytes()), before, energies)
        return store.get(after.key, lambda: compute(after)), after

    model.start = LazyState(digest(model.files.encoder.read_bytes()), state=model.start)
    model.encode = cached
