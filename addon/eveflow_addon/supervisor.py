"""The few calls that the add-on makes to the Supervisor, and through it to Home Assistant."""

import http.client
import json
import logging
import os
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

_LOGGER = logging.getLogger(__name__)

TIMEOUT_SECONDS = 60
LONGEST_PAUSE_SECONDS = 30


@dataclass(frozen=True)
class Supervisor:
    """Each call waits until it succeeds, since Home Assistant may be restarting."""

    token: str = field(repr=False)
    address: str = "supervisor"

    @classmethod
    def from_environment(cls) -> "Supervisor | None":
        """The Supervisor that started this container, if one did."""
        token = os.environ.get("SUPERVISOR_TOKEN")
        return cls(token) if token else None

    def language(self) -> str:
        """Home Assistant's language, without its region."""
        return str(self._call("GET", "/core/api/config")["language"]).partition("-")[0]

    def notify(self, title: str, message: str) -> None:
        self._call(
            "POST",
            "/core/api/services/persistent_notification/create",
            {"notification_id": "eveflow_addon", "title": title, "message": message},
        )

    def announce(self, service: str, config: Mapping[str, str]) -> None:
        self._call("POST", "/discovery", {"service": service, "config": config})

    def _call(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        pause = 1
        while True:
            try:
                return self._request(method, path, body)
            except (OSError, ValueError, http.client.HTTPException) as error:
                level = logging.WARNING if pause == 1 else logging.DEBUG
                _LOGGER.log(level, "Waiting for Home Assistant (%s: %s)", path, error)
            time.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    def _request(self, method: str, path: str, body: Mapping[str, object] | None) -> Any:
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        # Not urllib, which would hand both tokens to any proxy that the environment names.
        with closing(http.client.HTTPConnection(self.address, timeout=TIMEOUT_SECONDS)) as client:
            client.request(method, path, json.dumps(body).encode() if body else None, headers)
            response = client.getresponse()
            if response.status != HTTPStatus.OK:
                # The body stays out of the log: it can quote the request, token and all.
                raise http.client.HTTPException(f"{response.status} {response.reason}")
            return json.load(response)
