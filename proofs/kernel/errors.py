"""The ways in which the kernel says no."""


class InputError(ValueError):
    """The user's input is at fault. The message names the cause and the place."""


class ClaimError(InputError):
    """A fault at one position of a claim's text, shown with a caret."""

    def __init__(self, cause: str, text: str, position: int) -> None:
        super().__init__(cause, text, position)
        self.cause, self.text, self.position = cause, text, position

    def __str__(self) -> str:
        start = max(0, self.position - 60)
        excerpt = "".join(c if c.isprintable() else " " for c in self.text[start : start + 100])
        caret = " " * (self.position - start) + "^"
        return f"{self.cause} (column {self.position + 1})\n  {excerpt}\n  {caret}"


class Rejected(Exception):
    """A proof step does not establish its goal. This says nothing about the goal's truth."""


class TooLarge(Rejected):
    """A computation would pass one of the size limits."""


def require(condition: object, failure: str) -> None:
    if not condition:
        raise Rejected(failure)
