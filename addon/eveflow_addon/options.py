"""The add-on's options, which the Supervisor has already checked against config.yaml."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    install_integration: bool
    flags: tuple[str, ...]

    @classmethod
    def read(cls, path: Path) -> "Options":
        options = json.loads(path.read_bytes())
        install_integration = options.pop("install_integration")
        # The server's default has a name here, so that the form offers a way back to it.
        if options["only"] == "both":
            del options["only"]
        # Home Assistant would offer the server twice if it also heard of it by zeroconf.
        flags = ["--no-zeroconf"]
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            if isinstance(value, bool):
                flags += [flag] if value else []
            elif text := str(value).strip():
                flags.append(f"{flag}={text}")
        return cls(install_integration, tuple(flags))
