"""Right actions through the socket, by Home Assistant's strict matcher, beside the official server.

Needs EVEFLOW_TEST_DATA, and EVEFLOW_STOCK_EXPORTS for the official server.
"""

import argparse
import asyncio
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass

from benchmarks.data import commands
from benchmarks.data.name_utterances import as_said
from benchmarks.report import hardware, print_table
from benchmarks.server.load import server_with
from benchmarks.server.peer_servers import install_peers, official_server
from harness.corpus import clips
from harness.serving import connect
from wyoming_eveflow.options import default_threads

SYSTEMS = ("sentences", "hotwords", "official")
LABELS = {"sentences": "Eveflow", "hotwords": "Sentences off", "official": "Official server"}


@dataclass(frozen=True)
class Suite:
    """Commands with the audio to send for each."""

    label: str
    commands: list
    audio: list
    is_of_words: bool = False

    @classmethod
    def in_noise(cls, label, spoken, snr_db=commands.NOISE_DB):
        return cls(label, spoken, [command.in_room("kitchen", snr_db) for command in spoken])

    @classmethod
    def as_recorded(cls, label, spoken, is_of_words=False):
        return cls(label, spoken, [command.speech() for command in spoken], is_of_words)

    def cell(self, texts):
        pairs = list(zip(self.commands, texts, strict=True))
        if self.is_of_words:
            right = sum(as_said(text) == as_said(command.text) for command, text in pairs)
            return f"{right / len(pairs):.1%}"
        verdicts = Counter(command.verdict(text) for command, text in pairs)
        return f"{verdicts['right'] / len(pairs):.1%} ({verdicts['wrong'] / len(pairs):.1%})"

    def fuzzy_mistakes(self, texts):
        """How many texts that match nothing get another action than the true text would."""
        return sum(
            command.home.action(text) is None
            and command.home.fuzzy_action(text)
            not in (None, command.home.fuzzy_action(command.text))
            for command, text in zip(self.commands, texts, strict=True)
            if text
        )


SUITES = {
    "orders": lambda: [
        Suite.in_noise(f"Real orders, noise at {db} dB", commands.orders(), db) for db in (18, 6)
    ],
    "home": lambda: [Suite.in_noise("Home commands", commands.home_commands())],
    "none": lambda: [Suite.in_noise("Speech that is no command", commands.no_commands())],
    "words": lambda: [
        Suite.as_recorded(
            "Single words", commands.recorded(clips("words"), commands.reported_home()), True
        )
    ],
    "languages": lambda: [Suite.as_recorded("Six other languages", commands.other_languages())],
}


async def transcripts(suite, uri, tell_home):
    texts, home = [], None
    for command, audio in zip(suite.commands, suite.audio, strict=True):
        if command.home is not home:
            await tell_home(home := command.home)
        async with connect(uri) as client:
            texts.append(await client.transcribe(audio, language=home.language))
    return texts


def runner(system, stack):
    """A function from a suite to its transcripts, on a server that lives as long as the stack."""
    if system == "official":
        install_peers()
        _, uri = stack.enter_context(official_server(default_threads()))
        return lambda suite: transcripts(suite, uri, lambda _: asyncio.sleep(0))
    server = stack.enter_context(server_with("--only", "asr"))

    async def tell_home(home):
        sentences = {**home.layer, "enabled": system == "sentences"}
        async with server.control() as control:
            assert await control.configure(language=home.language, sentences=sentences) is None

    return lambda suite: transcripts(suite, server.uri, tell_home)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--mistakes", action="store_true", help="print each one")
    arguments = parser.parse_args()
    suites = [suite for name in arguments.suites for suite in SUITES[name]()]
    english = [suite for suite in suites if suite.commands[0].home is commands.reported_home()]
    columns = []
    for system in arguments.systems:
        with ExitStack() as stack:
            run = runner(system, stack)
            texts = {suite.label: asyncio.run(run(suite)) for suite in suites}
        fuzzy = sum(suite.fuzzy_mistakes(texts[suite.label]) for suite in english)
        columns.append([*(suite.cell(texts[suite.label]) for suite in suites), fuzzy])
        for suite in suites if arguments.mistakes else ():
            for command, text in zip(suite.commands, texts[suite.label], strict=True):
                if command.verdict(text) != "right":
                    print(f"{system}: {command.text or command.action[1]} -> {text}")
    labels = [f"{suite.label} ({len(suite.commands)})" for suite in suites]
    labels.append(
        f"Further wrong actions by the fuzzy fallback ({sum(len(s.commands) for s in english)})"
    )
    print(f"{hardware()}.\n")
    print_table(
        ["Right (wrong)", *map(LABELS.get, arguments.systems)], zip(labels, *columns, strict=True)
    )


if __name__ == "__main__":
    main()
