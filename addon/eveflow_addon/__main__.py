"""The image's entry point. Without a Supervisor it is the plain server."""

import logging
import os
import socket
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

from wyoming_eveflow.cli import main as cli
from wyoming_eveflow.identity import load_identity

from .health import is_serving
from .introduction import announce, provide_integration
from .options import Options
from .supervisor import Supervisor

# Where the Dockerfile and the Supervisor put things.
INTEGRATION_ARCHIVE = Path("/app/bundle/integration.zip")
HOME_ASSISTANT_CONFIG = Path("/homeassistant")
DATA = Path("/data")


def introduce_when_ready(supervisor: Supervisor, options: Options) -> None:
    uri = os.environ["EVEFLOW_URI"]
    # A discovery can't be confirmed while the port is closed.
    while not is_serving(uri):
        time.sleep(1)
    if options.install_integration:
        provide_integration(supervisor, INTEGRATION_ARCHIVE, HOME_ASSISTANT_CONFIG)
    address = f"tcp://{socket.gethostname()}:{urlsplit(uri).port}"
    announce(supervisor, address, load_identity(DATA).token)


def main() -> int:
    if (supervisor := Supervisor.from_environment()) is None:
        return cli.main(sys.argv[1:])
    logging.getLogger(__package__).setLevel(logging.INFO)
    options = Options.read(DATA / "options.json")
    threading.Thread(target=introduce_when_ready, args=(supervisor, options), daemon=True).start()
    return cli.main(list(options.flags))


if __name__ == "__main__":
    sys.exit(main())
