"""The integration's texts. Home Assistant shows a missing one as a bare key, and says nothing."""

import json
import re
from functools import cache

from tests_ha.support import ROOT


def _flatten(tree, path=()):
    if isinstance(tree, str):
        return {".".join(path): tree}
    return {k: v for key, sub in tree.items() for k, v in _flatten(sub, (*path, key)).items()}


@cache
def placeholders(name="translations/en.json"):
    """Each text's key, with the placeholders in it."""
    texts = _flatten(json.loads((ROOT / "custom_components/eveflow" / name).read_bytes()))
    return {key: set(re.findall(r"{(\w+)}", text)) for key, text in texts.items()}


def assert_has_text(key, given):
    """There are texts at or under the key, and they need no placeholder but those given."""
    needed = [names for k, names in placeholders().items() if f"{k}.".startswith(f"{key}.")]
    assert needed, key
    assert set().union(*needed) <= set(given or ()), key


def shown(result, section="config"):
    """A flow's result, once it is known to have all its texts."""
    keys = [f"error.{error}" for error in (result.get("errors") or {}).values()]
    keys += [f"step.{result['step_id']}"] if "step_id" in result else []
    keys += [f"abort.{result['reason']}"] if "reason" in result else []
    keys += [f"create_entry.{result['description']}"] if result.get("description") else []
    for key in keys:
        assert_has_text(f"{section}.{key}", result.get("description_placeholders"))
    return result
