"""A Parakeet checkpoint of a few kilobytes, with random weights, and a hub that serves it."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import save_file

PIECES = ("<unk>", "▁", "a", "b", "c")
SIZE, HEADS, JOINT, MELS, CHANNELS = 32, 2, 16, 80, 4
COMMIT = "a" * 40


def _modules():
    """Each module with a weight and a bias, and the weight's shape."""
    subsampling, layer = "encoder.subsampling", "encoder.layers.0"
    yield from ((f"{subsampling}.layers.{n}", (CHANNELS, 1, 3, 3)) for n in (0, 2, 5))
    yield from ((f"{subsampling}.layers.{n}", (CHANNELS, CHANNELS, 1, 1)) for n in (3, 6))
    yield f"{subsampling}.linear", (SIZE, CHANNELS * MELS // 8)
    for name in ("feed_forward1", "self_att", "conv", "feed_forward2", "out"):
        yield f"{layer}.norm_{name}", (SIZE,)
    for number in (1, 2):
        yield f"{layer}.feed_forward{number}.linear1", (4 * SIZE, SIZE)
        yield f"{layer}.feed_forward{number}.linear2", (SIZE, 4 * SIZE)
    for name in ("q", "k", "v", "o", "relative_k"):
        yield f"{layer}.self_attn.{name}_proj", (SIZE, SIZE)
    yield f"{layer}.conv.pointwise_conv1", (2 * SIZE, SIZE, 1)
    yield f"{layer}.conv.depthwise_conv", (SIZE, 1, 9)
    yield f"{layer}.conv.norm", (SIZE,)
    yield f"{layer}.conv.pointwise_conv2", (SIZE, SIZE, 1)
    yield "encoder_projector", (JOINT, SIZE)
    yield "decoder.embedding", (len(PIECES) + 1, JOINT)
    yield "decoder.decoder_projector", (JOINT, JOINT)
    yield "joint.head", (len(PIECES) + 6, JOINT)


def write_checkpoint(folder, seed=0):
    """Like the 110m model, it has 80 mels, one LSTM layer, and biases throughout."""
    shapes = {}
    for module, shape in _modules():
        shapes |= {f"{module}.weight": shape, f"{module}.bias": shape[:1]}
    for kind in ("ih", "hh"):
        shapes[f"decoder.lstm.weight_{kind}_l0"] = (4 * JOINT, JOINT)
        shapes[f"decoder.lstm.bias_{kind}_l0"] = (4 * JOINT,)
    for kind in "uv":
        shapes[f"encoder.layers.0.self_attn.bias_{kind}"] = (HEADS, SIZE // HEADS)
    for kind in ("mean", "var"):
        shapes[f"encoder.layers.0.conv.norm.running_{kind}"] = (SIZE,)
    chance = np.random.default_rng(seed)
    tensors = {name: chance.random(shape, np.float32) for name, shape in shapes.items()}
    encoder = {
        "hidden_size": SIZE,
        "num_attention_heads": HEADS,
        "num_hidden_layers": 1,
        "num_mel_bins": MELS,
        "scale_input": True,
        "subsampling_conv_channels": CHANNELS,
    }
    config = {"decoder_hidden_size": JOINT, "num_decoder_layers": 1, "encoder_config": encoder}
    vocabulary = {piece: token for token, piece in enumerate(PIECES)}
    folder.mkdir(parents=True, exist_ok=True)
    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}}))
    return folder


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        hub = self.server
        hub.requests.append((self.command, self.path))
        if "/tree/" in self.path:
            entries = [
                {"type": "file", "path": path.name, "size": path.stat().st_size, "oid": COMMIT}
                for path in hub.folder.iterdir()
            ]
            body = json.dumps(entries).encode()
        else:
            body = (hub.folder / self.path.rpartition("/")[2]).read_bytes()
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else hub.status)
        self.send_header("Content-Length", len(body) - start)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET" and self.path.endswith(".safetensors"):
            hub.starts.append(start)
            return hub.damage(body[start:])
        return body

    def log_message(self, *_):
        pass


@contextmanager
def hub_serving(folder):
    """Set its `status` or `damage` to make it fail."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.folder, hub.status, hub.damage, hub.requests, hub.starts = folder, 200, bytes, [], []
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
        try:
            yield hub
        finally:
            hub.shutdown()
