"""A stand-in for the Supervisor, with the rules of the real one for the calls that we make."""

import json
import queue
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import yaml

ADDON = Path(__file__).parents[2] / "addon"
CONFIG = yaml.safe_load((ADDON / "config.yaml").read_bytes())
TOKEN = "the-supervisors-token"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, answer = self._answer(json.loads(body or "null"))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def _answer(self, body):
        server = self.server
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}
        if server.outages:
            return server.outages.pop(0), {"message": f"Can't take {body}"}
        if self.path.startswith("/core/") and not CONFIG["homeassistant_api"]:
            return 401, {}
        match self.command, self.path, body:
            case "GET", "/core/api/config", None:
                return 200, {"language": server.language}
            case "POST", "/core/api/services/persistent_notification/create", {"message": str()}:
                server.notifications.append(body)
                return 200, []
            case "POST", "/discovery", {"service": service, "config": dict(config)}:
                if service not in CONFIG["discovery"]:
                    return 403, {}
                server.discoveries.put((service, config))
                return 200, {"result": "ok", "data": {"uuid": "0" * 32}}
        return 404, {}

    def log_message(self, *_):
        pass


@contextmanager
def mock_supervisor(address=("127.0.0.1", 0)):
    """A listening stand-in. Fill its `outages` with statuses to fail with."""
    with socketserver.TCPServer(address, _Handler) as server:
        server.language = "en"
        server.outages = []
        server.notifications = []
        server.discoveries = queue.Queue()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
