import json
import pickle
import subprocess
import sys

import pytest
import sympy as sp

from proofs import InputError, Model, derive

EXPONENTIAL = {"density": "a*exp(-a*x)", "support": "x > 0", "params": {"a": "a > 0"}}


def test_loading_a_family_needs_no_sympy():
    code = (
        "import sys, proofs.models.regularity as r; r.checked(r.Model.load('weibull')); print('sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_every_way_to_state_a_model_gives_the_same_one(tmp_path):
    x, a = sp.Symbol("x", real=True), sp.Symbol("a", real=True)
    toml = '\ufeffDensity = "a*exp(-a*x)"\r\nsupport = "0 < x < oo"\r\n\r\n[params]\r\na = "0 < a"\r\n'
    (tmp_path / "model.TOML").write_text(toml, encoding="utf-8", newline="")
    (tmp_path / "model.json").write_text(json.dumps(EXPONENTIAL))
    models = [
        Model.load(EXPONENTIAL),
        Model.load(tmp_path / "model.TOML"),
        Model.load(str(tmp_path / "model.json")),
        Model(a * sp.exp(-a * x), params=["a > 0"], support=x > 0),
    ]
    assert len({*models, pickle.loads(pickle.dumps(models[0])), Model.load(models[0].as_dict())}) == 1


@pytest.mark.parametrize(
    ("support", "ends"),
    [
        ("abs(x) <= 1", "-1, 1"),
        ("a > x", "-oo, a"),
        ("x + a < 1, x > 0", "0, 1 - a"),
        ("1 + a*x/2 > 0", "(-1)/a*2, oo"),
    ],
)
def test_ranges_are_read_as_people_write_them(support, ends):
    assert ", ".join(map(str, Model.load(EXPONENTIAL | {"support": support}).support.ends)) == ends


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"density": "a*exp(-a*x"}, r"density: expected '\)'"),
        ({"density": "a*exp(-b*x)"}, "density: b is listed in neither"),
        ({"density": "exp(-x)"}, "density: it does not contain the parameter a"),
        ({"density": "integral(a, t, 0, x)"}, "density: expected a closed formula"),
        ({"density": "__import__('os')"}, "density: expected a number, a name"),
        ({"density": "a^x*exp(-a)/x!"}, r"density: write gamma\(x \+ 1\)"),
        ({"density": "a*e^(-a*x)"}, r"density: write exp\(u\)"),
        ({"suport": "x > 0"}, "did you mean support"),
        ({"support": "x^2 > 1"}, "support: write the range with x alone"),
        ({"support": "2 < x < 1"}, "support: no interval"),
        ({"support": [0, 1]}, "support: expected a condition as text"),
        ({"params": {}}, "params: list at least one"),
        ({"params": {"a": "b > 0"}}, "params.a: the condition b > 0 does not mention a"),
        ({"params": {"pi": ""}}, "params.pi: this is not the name"),
        ({"known": {"a": ""}}, "a is also listed as known"),
        ({"discrete": "yes"}, "discrete: expected true or false"),
        ({"scheme": {"censor": "1"}}, "scheme.censor: expected one of"),
        ({"scheme": {"censor_right": "a"}}, "a threshold must be known"),
        ({"scheme": {"censor_right": -1}}, "thresholds lie inside the support"),
        ({"scheme": {"censor_right": 1, "censor_left": 2}}, "2 < 1 is false"),
        ({"at": {"b": 1}}, "at.b: b is listed in neither"),
        ({"at": {"a": -1}}, "at: a = -1 does not meet a > 0"),
        ({"at": {"a": "1e400"}}, "at.a: expected a finite number"),
        ({"survival": "exp(-x)"}, "survival: at a = "),
        ({"constraints": ["a > 1"]}, "constraints: expected one equation"),
        ({"constraints": ["a = 1"]}, "no parameter is left free"),
    ],
)
def test_a_broken_model_gets_its_key_and_cause(changes, message):
    with pytest.raises(InputError, match=message):
        derive(EXPONENTIAL | changes, timeout=0)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.toml", b"density = a*x", "line 1"),
        ("m.json", b'{"density": "a", "density": "b"}', "given twice"),
        ("m.json", b"[" * 100_000, "nested too deeply"),
        ("m.toml", b"density = '\xff'", "not UTF-8"),
        ("m.txt", b"", "neither a built-in family"),
    ],
    ids=range(5),
)
def test_a_broken_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        Model.load(tmp_path / name)
