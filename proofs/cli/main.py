"""Choose the subcommand, load only that one, and turn bad input into exit status 2."""

import argparse
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from proofs.derivation.disagreement import Disagreement
from proofs.kernel.errors import InputError

COMMANDS = {
    "prove": "prove or refute one claim",
    "recheck": "check a certificate with the kernel alone",
    "check": "check every step of claim files and documents",
    "paper": "verify a bundled derivation and write its report",
    "derive": "derive a model's likelihood theory from its density",
    "fit": "fit a model to censored or truncated data",
    "simulate": "set a model's derived theory beside simulated replicates",
}
# A claim such as "-x^2<=0" would pass for an option, unless a space is put before it.
_NEGATED_CLAIM = re.compile(r"(?!--[a-z-]+=)-.*[<>=≤≥≠]")
FAULT = 70  # the conventional status for an error in the program itself


class _Version(argparse.Action):
    """Looks the version up only when asked, because that takes longer than most proofs."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        print("statproof", import_module("importlib.metadata").version("statproof"))
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    given = sys.argv[1:] if argv is None else argv
    words = [f" {word}" if _NEGATED_CLAIM.match(word) else word for word in given]
    parser = argparse.ArgumentParser(prog="statproof", description="Check the mathematics of statistical derivations.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if words[:1] == [name]:
            module = import_module(f"proofs.cli.{name}")
            command.add_argument("--json", action="store_true", help="print one JSON value and nothing else")
            module.configure(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    try:
        return int(args.run(args))
    except InputError as error:
        print(f"statproof: {error}", file=sys.stderr)
    except Disagreement as error:
        print(f"statproof: {error}", file=sys.stderr)
        return FAULT
    except BrokenPipeError:
        return 141
    except OSError as error:
        print(f"statproof: {error.filename or 'error'}: {error.strerror or error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 2
