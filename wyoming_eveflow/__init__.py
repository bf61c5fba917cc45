"""Local voice for Home Assistant: typed wake phrases and name-aware speech to text."""

import os

__version__ = "0.2.0"

# onnxruntime reports to Microsoft unless this is set before anything imports it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
