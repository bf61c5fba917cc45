"""Make a running server known to Home Assistant: the integration, then both discoveries."""

import logging
from pathlib import Path

from .integration import Outcome, install
from .supervisor import Supervisor

_LOGGER = logging.getLogger(__name__)

_RESTART = {
    "en": "[Restart Home Assistant](/config/system) with the power button at the top right.",
    "de": "[Starte Home Assistant neu](/config/system), mit dem Ein/Aus-Symbol oben rechts.",
}
_TITLE = {"en": "Eveflow: restart needed", "de": "Eveflow: Neustart nötig"}
_MESSAGE = {
    Outcome.INSTALLED: {
        "en": "Eveflow has installed its integration. {restart} Then add Eveflow "
        "under [Devices & services](/config/integrations), where it is shown as discovered. "
        "It can listen once it has downloaded its models, which takes a few minutes.",
        "de": "Eveflow hat seine Integration installiert. {restart} Füge Eveflow "
        "dann unter [Geräte & Dienste](/config/integrations) hinzu, wo es als entdeckt erscheint. "
        "Zuhören kann es, sobald es seine Modelle geladen hat, was einige Minuten dauert.",
    },
    Outcome.UPDATED: {
        "en": "Eveflow has updated its integration. {restart}",
        "de": "Eveflow hat seine Integration aktualisiert. {restart}",
    },
}


def provide_integration(supervisor: Supervisor, archive: Path, config_dir: Path) -> None:
    """Install or update the integration, and ask for the restart that loads it."""
    # Asked first, so that nothing is installed until the user can be told.
    language = supervisor.language()
    if language not in _TITLE:
        language = "en"
    try:
        outcome = install(archive, config_dir)
    except OSError as error:
        _LOGGER.error("Can't install the integration; the next start will try again: %s", error)
        return
    if outcome is Outcome.FOREIGN:
        _LOGGER.warning(
            "Leaving custom_components/eveflow alone: it was installed or changed by someone "
            "else. To use the add-on's copy, delete that folder and restart the add-on."
        )
    elif outcome in _MESSAGE:
        _LOGGER.info("Installed the integration. Restart Home Assistant to load it.")
        message = _MESSAGE[outcome][language].format(restart=_RESTART[language])
        supervisor.notify(_TITLE[language], message)


def announce(supervisor: Supervisor, uri: str, token: str) -> None:
    # Home Assistant logs what the `wyoming` discovery holds, so the token stays out of that one.
    supervisor.announce("wyoming", {"uri": uri})
    supervisor.announce("eveflow", {"uri": uri, "token": token})
    _LOGGER.info("Announced %s to Home Assistant", uri)
