"""Constants of the Eveflow integration."""

import logging
from typing import Final

DOMAIN: Final = "eveflow"
NAME: Final = "Eveflow"
WYOMING: Final = "wyoming"
LOGGER: Final = logging.getLogger(__package__)

DEFAULT_PORT: Final = 10300

# Which halves the server had when last seen; they decide which entities exist.
CONF_WAKE: Final = "wake"
CONF_ASR: Final = "asr"
