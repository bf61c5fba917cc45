"""The command line. It imports little until it knows what is wanted, so that --help is instant."""

import argparse
import logging
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from ..errors import EveflowError
from ..options import DEFAULT_ASR_MODEL, Options, default_data_dir

_ENVIRONMENT_HELP = (
    "Each option can come from the environment too: --wake-model is EVEFLOW_WAKE_MODEL, and so on. "
    'Separate the values of a repeatable one with ";".'
)
_REPEATABLE = ("wake", "sentences")
_TRUTH = {"1": True, "true": True, "yes": True, "on": True}
_TRUTH |= {"0": False, "false": False, "no": False, "off": False}


def _between(kind: type[int] | type[float], lowest: int, highest: int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not lowest <= (value := kind(text)) <= highest:
            raise argparse.ArgumentTypeError(f"{text} is not between {lowest} and {highest}")
        return value

    return number


def _path(text: str) -> Path:
    # No shell expands "~" in a systemd unit or a Compose file.
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on "~typo")


def _language(tag: str) -> str:
    from ..parakeet.languages import LANGUAGES
    from ..text import language_code

    if language_code(tag) not in LANGUAGES:
        raise argparse.ArgumentTypeError(f"{tag!r} is not one of {', '.join(LANGUAGES)}")
    return tag


class _Parser(argparse.ArgumentParser):
    """A parser with one-line errors."""

    def error(self, message: str) -> NoReturn:
        """With no usage, which is long enough to hide the mistake."""
        if "COMMAND" in message or "unrecognized" in message:
            message += '. A phrase of several words needs quotes: --wake "hey jarvis"'
        self.exit(2, f"{self.prog}: {message}\n")


def _option_parser() -> argparse.ArgumentParser:
    """Options that aren't given stay absent, so that `Options` alone holds the defaults."""
    parser = argparse.ArgumentParser(
        add_help=False, argument_default=argparse.SUPPRESS, exit_on_error=False
    )
    data_dir = str(default_data_dir()).replace("%", "%%")
    add = parser.add_argument_group("server").add_argument
    add("--uri", help=f"tcp://HOST:PORT or unix://PATH (default: {Options.uri})")
    add(
        "--data-dir",
        type=_path,
        metavar="DIR",
        help=f"models, settings and token (default: {data_dir})",
    )
    add("--only", choices=["wake", "asr"], help="load and advertise one half")
    add(
        "--language",
        type=_language,
        metavar="CODE",
        help="of --wake phrases (default: en), and of audio that states none",
    )
    add("--threads", type=_between(int, 1, 256), metavar="N", help="default: the cores, up to 4")
    add("--no-zeroconf", action="store_true", help="don't announce the server on the network")
    add("--debug", action="store_true", help="log near misses and transcripts too")

    add = parser.add_argument_group("wake").add_argument
    add(
        "--wake",
        action="append",
        metavar="PHRASE",
        help='repeatable; "hey eve|hay eev" gives other spellings (default: "hey eve")',
    )
    add(
        "--sensitivity",
        type=_between(float, 0, 1),
        metavar="0..1",
        help=f"higher wakes more easily (default: {Options.sensitivity})",
    )
    add("--wake-model", type=_path, metavar="DIR", help="a sherpa-onnx keyword model's folder")
    add("--wake-engine", choices=["auto", "direct", "sherpa", "parakeet"], help="default: auto")

    add = parser.add_argument_group("speech to text").add_argument
    add("--hotwords", type=_path, metavar="FILE", help="names to favour: UTF-8, one a line")
    add(
        "--hotword-strength",
        type=_between(float, 0, 2),
        metavar="0..2",
        help=f"0 turns hotwords off (default: {Options.hotword_strength:g})",
    )
    add(
        "--sentences",
        action="append",
        type=_path,
        metavar="PATH",
        help="repeatable; a YAML file in Home Assistant's custom_sentences format, or a folder",
    )
    add("--no-sentences", action="store_true", help="write free text only, never a sentence")
    add(
        "--end-of-command",
        choices=["client", "server"],
        help=f"who decides that a command is over (default: {Options.end_of_command})",
    )
    add("--asr-model", metavar="NAME|DIR", help=f"default: {DEFAULT_ASR_MODEL}")
    add("--search", choices=["beam", "greedy"], help="greedy is cheaper (default: beam)")
    add("--provider", help=f"an onnxruntime execution provider (default: {Options.provider})")
    return parser


def argument_parser() -> argparse.ArgumentParser:
    def sharing_options(add_parser: Any, *name: str, **texts: str) -> argparse.ArgumentParser:
        parser: argparse.ArgumentParser = add_parser(
            *name, parents=[_option_parser()], epilog=_ENVIRONMENT_HELP, allow_abbrev=False, **texts
        )
        return parser

    parser = sharing_options(
        _Parser,
        prog="wyoming-eveflow",
        description="Wake phrases and speech to text for Home Assistant. With no command, serves.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="[COMMAND]")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return sharing_options(commands.add_parser, name, help=summary, description=summary)

    for file_command in (
        command("transcribe", "print what is said in audio files"),
        command("spot", "find wake phrases in audio files, with near misses and what was heard"),
    ):
        file_command.add_argument("files", nargs="+", type=Path, metavar="FILE")
        file_command.add_argument("--json", action="store_true", help="print a JSON line a file")
    keywords = command("keywords", "print a sherpa-onnx keywords file")
    keywords.add_argument("phrases", nargs="+", metavar="PHRASE")
    command("token", "print the token that Home Assistant's integration asks for")
    return parser


def _from_environment(name: str) -> dict[str, Any]:
    variable, flag = f"EVEFLOW_{name.upper()}", f"--{name.replace('_', '-')}"
    if not (value := os.environ.get(variable, "").strip()):
        return {}
    if getattr(Options, name, None) is False:
        if value.lower() not in _TRUTH:
            raise EveflowError(f"{variable} must be true or false, not {value!r}")
        return {name: _TRUTH[value.lower()]}
    values = filter(str.strip, re.split("[;\n]", value)) if name in _REPEATABLE else [value]
    try:
        return vars(_option_parser().parse_args([f"{flag}={value}" for value in values]))
    except argparse.ArgumentError as error:
        raise EveflowError(f"{variable}: {error.message}") from error


def read_options(arguments: argparse.Namespace) -> Options:
    chosen: dict[str, Any] = {}
    for name in (field.name for field in fields(Options)):
        chosen |= {name: getattr(arguments, name)} if name in arguments else _from_environment(name)
    chosen |= {name: tuple(chosen.get(name, ())) for name in _REPEATABLE}
    return Options(**chosen)


def _require_files(options: Options) -> None:
    """A mistyped path is named at once. Faults within the files are reported, and served around."""
    for path in filter(None, (options.hotwords, *options.sentences)):
        if not path.exists():
            raise EveflowError(f"{path} can't be read: there is no such file or folder")


def _run(arguments: argparse.Namespace, options: Options) -> int:
    if arguments.command in (None, "transcribe") and options.serves_asr:
        _require_files(options)
    if arguments.command == "token":
        from ..identity import load_identity

        print(load_identity(options.data_dir).token)
    elif arguments.command is None:
        from ..server.app import serve

        serve(options)
    else:
        from . import file_commands

        if arguments.command == "keywords":
            file_commands.keywords(options, arguments.phrases)
        elif arguments.command == "spot":
            return file_commands.spot(options, arguments.files, arguments.json)
        else:
            return file_commands.transcribe(options, arguments.files, arguments.json)
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    # numpy's matrices here are tiny, and its idle threads would spin against onnxruntime's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = argument_parser().parse_args(argv)
    try:
        options = read_options(arguments)
        time = "" if arguments.command else "%(asctime)s "
        logging.basicConfig(format=f"{time}%(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
        logging.getLogger("wyoming_eveflow").setLevel(
            logging.DEBUG if options.debug else logging.INFO
        )
        return _run(arguments, options)
    except EveflowError as error:
        print(f"wyoming-eveflow: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
