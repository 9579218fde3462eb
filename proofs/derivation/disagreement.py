"""The alarm that the cross-check raises. It stands alone so that a command can catch it without loading mpmath."""


class Disagreement(RuntimeError):
    """The kernel and mpmath contradict each other, so one of them has a fault."""

    def __init__(self, claim: object, finding: str) -> None:
        super().__init__(str(claim), finding)

    def __str__(self) -> str:
        claim, finding = self.args
        return f"THE KERNEL AND MPMATH DISAGREE, so trust neither; please report this.\n  {claim}\n  {finding}"
