"""The server's id, and the token that guards its control protocol."""

import hmac
import logging
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .storage import DamagedFile, StoredFile, UnwritableFolder, lock_file, writing_to

_LOGGER = logging.getLogger(__name__)

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Identity:
    """What Home Assistant knows this server by."""

    server_id: str
    token: str = field(repr=False)

    def proof(self, role: str, server_nonce: str, client_nonce: str) -> str:
        """Shows that `role` ("client" or "server") knows the token, without revealing it."""
        message = f"{role}:{server_nonce}:{client_nonce}"
        return hmac.new(self.token.encode(), message.encode(), "sha256").hexdigest()


def load_identity(data_dir: Path) -> Identity:
    """The stored identity, which is made on first use."""
    file = StoredFile(data_dir / "token.json", _FORMAT_VERSION, _parse)
    try:
        if identity := file.read():
            return identity
    except DamagedFile as error:
        _LOGGER.error("%s Home Assistant will ask for the new token.", error)
    # The `token` command may run while the server first starts.
    with writing_to(data_dir), lock_file(data_dir / "token.lock"):
        if identity := file.read():
            return identity
        identity = _new_identity()
        file.write(asdict(identity))
    _LOGGER.info("Made a new token in %s", data_dir)
    return identity


def identity_to_serve_with(data_dir: Path) -> Identity:
    """Like `load_identity`, but speech is still served if no token can be stored."""
    try:
        return load_identity(data_dir)
    except UnwritableFolder as error:
        _LOGGER.error("There is no token, so the Eveflow integration can't connect. %s", error)
        return _new_identity()


def _new_identity() -> Identity:
    return Identity(secrets.token_hex(8), secrets.token_hex(16))


def _parse(content: dict[str, Any]) -> Identity:
    identity = Identity(content["server_id"], content["token"])
    for name, value in asdict(identity).items():
        if not (isinstance(value, str) and value and value.isascii()):
            raise ValueError(f"its {name} is not usable")
    return identity
