"""Put random claims and changed certificates to the prover, and every verdict to mpmath.

    python -m tests.soundness.audit --claims 100000 --log audit.jsonl

The work comes in seeded chunks, one line of the log each, and a second run takes up where the first stopped.
"""

import argparse
import json
import random
import signal
import sys
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import proofs
from proofs.kernel.context import context_of
from proofs.kernel.parser import parse_claim
from proofs.search.clock import OutOfTime
from tests.soundness import generators
from tests.soundness.oracle import UNCONFIRMED, WRONG, judge

CHUNK = 250
CHANGES_PER_CERTIFICATE = {"proved": 3, "refuted": 1}


@contextmanager
def processor_limit(seconds):
    """A limit in processor time, so that a busy machine decides as many claims as an idle one."""

    def stop(*_):
        raise OutOfTime

    handler = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.05)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


class Chunk:
    """`faults` are wrong verdicts, exceptions, and honest certificates that a fresh check rejects."""

    def __init__(self, seed, size=CHUNK, seconds=0.1):
        self.counts, self.faults, self.unconfirmed, self.seconds = Counter(), [], [], seconds
        for place in range(size):
            self.rng = random.Random(f"{seed}/{place}")
            self.guarded(self.try_claim, generators.claim(self.rng)[1])

    def guarded(self, work, subject):
        try:
            work(subject)
        except proofs.InputError:
            self.counts["refused as input"] += 1
        except OutOfTime:
            self.counts["out of time"] += 1
        except Exception:
            self.faults.append({"fault": traceback.format_exc(-3), "in": subject})

    def try_claim(self, text):
        with processor_limit(self.seconds):
            result = proofs.prove(text, timeout=3600, crosscheck=False)
        self.counts.update(["claims", f"claims {result.verdict}"])
        if result.certificate is None:
            return
        self.consult("claims", result.certificate)
        # What a context has worked out must not be what makes a certificate pass.
        context_of.cache_clear()
        if (again := proofs.recheck(result.certificate, 3600)).verdict != result.verdict:
            self.faults.append({"fault": f"rejected afresh: {again.reason}", "in": text})
        for _ in range(CHANGES_PER_CERTIFICATE[result.verdict]):
            if (changed := generators.changed_certificate(self.rng, result.certificate)) != result.certificate:
                self.guarded(self.try_certificate, changed)

    def try_certificate(self, certificate):
        with processor_limit(10 * self.seconds):
            verdict = proofs.recheck(certificate, 3600).verdict
        self.counts.update(["certificates", f"certificates {verdict}"])
        if verdict != "rejected":
            self.consult("certificates", certificate)

    def consult(self, kind, certificate):
        try:
            with processor_limit(3):
                opinion, point = judge(parse_claim(certificate["claim"]), certificate, self.rng)
        except OutOfTime:
            opinion, point = UNCONFIRMED, None
        self.counts[f"{kind} {opinion}"] += 1
        if opinion == WRONG:
            self.faults.append({"fault": f"wrongly {certificate['verdict']}: see {point}", "in": certificate})
        elif opinion == UNCONFIRMED:
            self.unconfirmed.append([certificate["verdict"], certificate["claim"], certificate.get("point")])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claims", type=int, default=100_000, help="stop at this many claims and certificates")
    parser.add_argument("--log", type=Path, required=True, help="the file of finished chunks")
    args = parser.parse_args()
    args.log.touch()
    done = [json.loads(line) for line in args.log.read_text().splitlines()]
    counts = sum((Counter(record["counts"]) for record in done), Counter())
    while min(counts["claims"], counts["certificates"]) < args.claims:
        chunk = Chunk(len(done))
        done.append({"seed": len(done), "counts": chunk.counts, "faults": chunk.faults, "open": chunk.unconfirmed})
        with args.log.open("a") as log:
            print(json.dumps(done[-1]), file=log)
        counts += chunk.counts
    faults = [fault for record in done for fault in record["faults"]]
    print(*map(json.dumps, faults), *(f"{count:>9,} {name}" for name, count in sorted(counts.items())), sep="\n")
    print(f"{len(faults):>9,} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
