from pathlib import Path

import pytest

from proofs import Model, derive, recheck

EXAMPLES = Path(__file__).parents[2] / "examples"
KEYS = ("concave", "unique", "em_monotone", "em_contraction", "less_efficient", "ratio_monotone")
TIMEOUT = 30


def answers(model):
    found = derive(model, timeout=TIMEOUT).theorems
    for answer in found:
        assert answer.verdict == {True: "proved", False: "refuted", None: "undecided"}[answer.holds]
        for result in answer.results if answer.holds is not None else ():
            assert recheck(result.certificate).verdict == result.verdict
    return {answer.key: answer.holds for answer in found}


@pytest.mark.parametrize(
    ("name", "false"),
    [("exponential_mean", "concave"), ("exponential_rate", "em_contraction"), ("rayleigh", "concave")],
)
def test_the_answers_depend_on_the_parametrisation(name, false):
    assert answers(EXAMPLES / f"censored_{name}.toml") == {key: key != false for key in KEYS}


def test_the_logistic_has_a_rate_but_no_map():
    theory = derive(EXAMPLES / "censored_logistic.toml", at={"M": 0}, timeout=0)
    assert theory.em_map is None
    assert theory.formulas["em_rate"].value == pytest.approx(1 / 8)
    assert answers(theory.model) == {
        "concave": True,
        "at_most_one": True,
        "em_monotone": None,
        "em_contraction": None,
        "less_efficient": True,
        "ratio_monotone": True,
    }


@pytest.mark.slow
def test_every_theorem_of_the_first_paper_holds_for_its_model():
    assert answers(Model.load("normal").knowing("sigma").observed(censor_right="M")) == dict.fromkeys(KEYS, True)


def test_the_truncated_exponential_may_have_no_maximum():
    assert answers("exponential_truncated")["unique"] is False


def test_the_normal_has_one_maximum_without_being_concave():
    assert answers("normal") == {"concave": False, "unique": True}


def test_an_answer_that_rests_on_an_unproved_formula_is_only_supported():
    answer = derive(Model.load("geometric").observed(censor_right=4), timeout=TIMEOUT).theorems[0]
    assert (answer.holds, answer.verdict) == (True, "supported")


@pytest.mark.slow
def test_the_multinomial_is_strictly_concave_once_every_class_is_seen():
    assert answers("multinomial") == {"concave": True, "at_most_one": True}


def test_a_negative_hessian_on_a_range_with_a_gap_proves_nothing():
    model = Model("a^2*exp(-a^2*x)", {"a": "a != 0"}, "x > 0")
    assert not any(answers(model).values())
