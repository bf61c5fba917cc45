import random
import re
import string

from custom_components.eveflow.messages import escape_markdown


def test_any_text_becomes_one_line_in_which_no_sign_is_markup():
    chance = random.Random(0)
    for _ in range(2000):
        text = "".join(chance.choices(string.printable + "é🔥\u2028", k=chance.randrange(20)))
        escaped = escape_markdown(text)

        assert re.sub(r"\\(.)", r"\1", escaped).split(" ") == (text.split() or [""])
        assert not set(re.sub(r"\\.", "", escaped)) & set(string.punctuation)
