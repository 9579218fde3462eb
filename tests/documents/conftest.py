import pytest

import proofs


@pytest.fixture
def checked(tmp_path):
    """Check some text as a file of the given name."""

    def check(text, name="paper.tex", **options):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return proofs.check(tmp_path / name, **{"jobs": 1} | options)

    return check
