"""Find and read model files, the built-in families among them."""

import json
import os
import tomllib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from proofs.kernel.errors import InputError

KEYS = frozenset("name density support discrete params known scheme at survival constraints".split())
# A file may carry notes and a reference's answers beside the model.
_IGNORED = frozenset(
    "id description information bias closed_form information_formula bias_formula refuse refuse_kind".split()
)
MAX_BYTES = 1_000_000
_FAMILIES = Path(__file__).with_name("families")


def families() -> list[str]:
    """The names of the built-in families."""
    return sorted(path.stem for path in _FAMILIES.glob("*.toml"))


def closest(word: str, choices: Iterable[str]) -> str:
    """The end of a message that suggests what was meant, if anything is near."""
    return "".join(f"; did you mean {match}?" for match in get_close_matches(word, list(choices), 1))


def read_model(source: Mapping[str, Any] | str | os.PathLike[str]) -> dict[str, Any]:
    """The keys that state a model, from a mapping, a file or a family's name."""
    if isinstance(source, Mapping):
        return _model_keys(source, "model")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a model is a Model, a family's name or a file's path, not {type(source).__name__}")
    path = _locate(os.fspath(source))
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"a model file has at most {MAX_BYTES:,} bytes")
        text = content.decode("utf-8-sig")
        if path.suffix.lower() == ".toml":
            return _model_keys(tomllib.loads(text, parse_float=Decimal), path.stem)
        return _model_keys(json.loads(text, parse_float=Decimal, object_pairs_hook=_without_repeats), path.stem)
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: the file is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _locate(source: str) -> Path:
    family = source.lower().replace("-", "_")
    if family in families():
        return _FAMILIES / f"{family}.toml"
    if Path(source).suffix.lower() in (".toml", ".json"):
        return Path(source)
    hint = closest(family, families()) or f"; the families are {', '.join(families())}"
    raise InputError(f"{source[:80]!r} is neither a built-in family nor a .toml or .json file{hint}")


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for name, value in pairs:
        if name in table:
            raise InputError(f"{name}: this key is given twice")
        table[name] = value
    return table


def _model_keys(content: Any, name: str) -> dict[str, Any]:
    if not isinstance(content, Mapping):
        raise InputError("expected one table with the keys density and params")
    table = _without_repeats((str(key).strip().lower(), value) for key, value in content.items())
    if unknown := sorted(table.keys() - KEYS - _IGNORED):
        hint = closest(unknown[0], KEYS) or f"; the keys are {', '.join(sorted(KEYS))}"
        raise InputError(f"{unknown[0][:60]}: this is not a key of a model{hint}")
    if "density" not in table:
        raise InputError("density: this key is missing")
    return {"name": table.get("id", name)} | {key: table[key] for key in table.keys() & KEYS}
