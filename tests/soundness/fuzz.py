"""Coverage-guided fuzzing of the claim parser or the certificate reader. It needs atheris.

    python -m tests.soundness.fuzz parser FOLDER -max_total_time=300
    python -m tests.soundness.fuzz certificates FOLDER -max_total_time=300

FOLDER receives seed inputs and all that the fuzzer adds. Other options go to libFuzzer.
"""

import json
import random
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import atheris

with atheris.instrument_imports(include=["proofs.kernel"]):
    from proofs import InputError, recheck
    from proofs.kernel.parser import parse_claim
    from tests.kernel.forging import forged
    from tests.kernel.test_rules import CASES
    from tests.soundness.generators import changed_certificate


def parser(data):
    """Text is refused with a caret, or reads as a claim that prints as itself."""
    try:
        claim = parse_claim(data.decode(errors="replace"))
    except InputError as error:
        assert str(error).endswith("^")
        return
    assert parse_claim(str(claim)) == claim


def certificates(data):
    with NamedTemporaryFile() as file, suppress(InputError):
        Path(file.name).write_bytes(data)
        recheck(file.name, timeout=2)


def mutated(data, most, seed):
    """Mostly by changing one field, since few changes to the bytes leave valid JSON."""
    rng = random.Random(seed)
    with suppress(ValueError, TypeError, LookupError):
        if rng.random() < 0.7:
            return json.dumps(changed_certificate(rng, json.loads(data))).encode()[:most]
    return atheris.Mutate(data, most)


def main():
    program, target, folder, *options = sys.argv
    Path(folder).mkdir(exist_ok=True)
    for place, (claim, steps, *_) in enumerate(CASES.values()):
        seed = claim if target == "parser" else json.dumps(forged(claim, steps), separators=(",", ":"))
        Path(folder, f"seed-{place}").write_text(seed)
    if target == "parser":
        atheris.Setup([program, folder, *options], parser)
    else:
        atheris.Setup([program, folder, *options], certificates, custom_mutator=mutated)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
