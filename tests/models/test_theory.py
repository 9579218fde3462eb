import pytest
import sympy as sp

from proofs import Model, derive, recheck, to_sympy
from proofs.models.derivation import Derivation
from proofs.models.regularity import Refusal, checked

CENSORED_NORMAL = Model.load("normal").knowing("sigma").observed(censor_right="M")
PAPER = {"mu": 50, "sigma": 40, "M": 100}


def assert_formula(theory, name, text):
    difference = theory.sympy(name) - to_sympy(text, theory.symbols)
    assert sp.simplify(difference) == 0, theory.sympy(name)


def test_the_censored_normal_has_the_papers_formulas_and_numbers():
    theory = derive(CENSORED_NORMAL, at=PAPER, timeout=0)
    w, h = "((M - mu)/sigma)", "(phi((M - mu)/sigma)/(1 - Phi((M - mu)/sigma)))"
    assert_formula(theory, "mean[x, right censored]", f"mu + sigma*{h}")
    assert_formula(theory, "em_map[mu]", f"sum(x_i, i, 1, n_1)/n + (1 - n_1/n)*(mu + sigma*{h})")
    assert_formula(theory, "count_estimator", "M - sigma*Phiinv(n_1/n)")
    assert_formula(theory, "count_variance", f"sigma^2*Phi({w})*(1 - Phi({w}))/phi({w})^2")
    assert theory.formulas["variance_ratio"].value == pytest.approx(0.35961126392808430748, rel=1e-14)
    assert "w = (M - mu)/sigma, h = phi(w)/(1 - Phi(w))" in theory.text()


@pytest.mark.parametrize(
    ("model", "name", "formula"),
    [
        ("rayleigh", "mle[sigma]", "sqrt(sum(x_i^2, i, 1, n)/(2*n))"),
        ("rayleigh", "corrected[sigma]", "sigma*(1 + 1/(8*n))"),
        ("gamma", "mle[rate]", "n*shape/sum(x_i, i, 1, n)"),
        ("multinomial", "nu", "n"),
        ("multinomial", "variance[p3]", "(p1 + p2)*(1 - p1 - p2)"),
        ("tickets", "mean_score[N]", "-1/N"),
        ("exponential_two_parameter", "mle[theta]", "sum(x_i, i, 1, n)/n - mu"),
        (Model.load("exponential").observed(censor_right=3), "mle[rate]", "n_1/(sum(x_i, i, 1, n_1) + 3*(n - n_1))"),
        (Model.load("exponential").reparametrised("t > 0", rate="1/t"), "bias[t]", "0"),
        (Model.load("normal").replace(constraints="sigma = mu"), "information[mu, mu]", "3/mu^2"),
        (Model("exp(-abs(x - m)/b)/(2*b)", ["m", "b > 0"]), "bias[b]", "-b/2"),
        (Model("exp(-(x - mu)^2)", ["mu"]), "mass", "sqrt(pi)"),
        (Model("exp(-(x - mu)^2)", ["mu"]), "mle[mu]", "sum(x_i, i, 1, n)/n"),
    ],
    ids=lambda value: value.name if isinstance(value, Model) else value,
)
def test_textbook_formulas(model, name, formula):
    assert_formula(derive(model, timeout=0), name, formula)


def test_the_delta_method_agrees_with_reparametrising():
    by_delta = derive("exponential", delta="log(rate)", timeout=0)
    direct = derive(Model.load("exponential").reparametrised(["eta"], rate="exp(eta)"), timeout=0)
    assert by_delta.sympy("bias[log(rate)]") == direct.bias[0] == sp.Rational(1, 2)
    assert by_delta.sympy("variance[log(rate)]") == direct.covariance[0] == 1


def test_a_closed_form_that_fails_quadrature_is_never_shown(monkeypatch):
    wrong = property(lambda self: {(0, 0): (1 + sp.Rational(1, 10**6)) / self.parameters[0] ** 2})
    monkeypatch.setattr(Derivation, "information_entries", wrong)
    answer = derive("exponential", at={"rate": 2}, timeout=0).to_json()
    assert answer["information_formula"] is answer["bias_formula"] is answer["covariance_formula"] is None
    assert answer["information"] == [[pytest.approx(0.25, rel=1e-12)]]
    assert answer["formulas"]["information[rate, rate]"]["basis"] == "numeric"


def test_an_information_that_diverges_has_no_value():
    model = Model("k/(2*gamma(1/k))*exp(-abs(x - mu)^k)", ["mu"], known=["k > 0"])
    formula = derive(model, at={"mu": 0, "k": 0.4}, timeout=0).formulas["information[mu, mu]"]
    assert formula.value is None
    assert [str(condition) for condition in formula.conditions] == ["2 - 1/k > 0"]


def test_a_far_tail_keeps_its_digits():
    theory = derive("normal_truncated", at={"mu": 0, "sigma": 1, "M": 1000}, timeout=0)
    assert theory.numbers("information")[0, 0] == pytest.approx(1e-6 - 6e-12 + 50e-18, rel=1e-13)


def test_a_proved_formula_rests_on_claims_about_the_density():
    formula = derive("rayleigh").formulas["bias[sigma]"]
    assert formula.basis == "proved"
    assert any("integral(" in result.claim and "exp(-x^2/(2*sigma^2))" in result.claim for result in formula.proofs)
    assert {recheck(result.certificate).verdict for result in formula.proofs} == {"proved"}
    assert derive("poisson").formulas["bias[lambda]"].basis == "confirmed"


@pytest.mark.parametrize(
    ("model", "kind", "reason"),
    [
        (Model("a*exp(-a*x)", ["a > 0"]), "normalisation", "support missing"),
        (Model("a*exp(-a*x)", ["a"], "x > 0"), "normalisation", "negative"),
        (Model("0.3989*exp(-(x - a)^2/2)", ["a"]), "normalisation", "0.99989"),
        (Model("a*b*exp(-a*b*x)", ["a > 0", "b > 0"], "x > 0"), "singular", r"\(a, b\) moves"),
        (Model.load("exponential_two_parameter"), "support", "depends on mu"),
    ],
)
def test_an_irregular_model_is_refused_with_its_reason(model, kind, reason):
    with pytest.raises(Refusal, match=reason) as caught:
        checked(model)
    assert caught.value.kind == derive(model, timeout=0).refusal.kind == kind


def test_a_power_tail_of_gamma_ratios_is_not_mistaken_for_a_fault():
    yule = Model("rho*gamma(x)*gamma(rho + 1)/gamma(x + rho + 1)", ["rho > 0"], "x >= 1", discrete=True)
    assert checked(yule) == yule


def test_a_sum_over_every_integer():
    theory = derive(Model("(1 - p)/(1 + p)*p^abs(x)", ["0 < p < 1"], discrete=True), timeout=0)
    assert_formula(theory, "information[p, p]", "2*(1 + p^2)/(p*(1 - p^2)^2)")


def test_a_point_that_floats_cannot_resolve_is_left_to_the_closed_form():
    information = derive("normal", at={"mu": 1e9, "sigma": 1e-3}, timeout=0).numbers("information")
    assert information.tolist() == [[pytest.approx(1e6), 0], [0, pytest.approx(2e6)]]


@pytest.mark.parametrize(
    ("density", "information"),
    [("1/(pi*(x^2 - 2*m*x + m^2 + 1))", "1/2"), ("1/(exp((x - m)/2) + exp((m - x)/2))^2", "1/3")],
)
def test_a_density_need_not_be_written_in_standard_form(density, information):
    assert_formula(derive(Model(density, ["m"]), timeout=0), "information[m, m]", information)


def test_singular_only_at_the_users_point():
    model = Model("phi(x - a^2)", ["a"])
    assert derive(model, at={"a": 0}, timeout=0).refusal.kind == "singular"
    assert derive(model, at={"a": 1}, timeout=0).numbers("information").tolist() == [[4]]


def test_a_users_model_gains_its_survival_function():
    model = Model("k*x^(k - 1)/(1 + x^k)^2", ["k > 0"], "x > 0")
    assert sp.simplify(to_sympy(checked(model).survival) - to_sympy("1/(1 + x^k)")) == 0
