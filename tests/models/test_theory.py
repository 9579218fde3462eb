import pytest
import sympy as sp

from proofs import InputError, Model, derive, recheck, to_sympy
from proofs.kernel.terms import subterms
from proofs.models import formulas
from proofs.models.derivation import Derivation
from proofs.models.regularity import Refusal, checked

CENSORED_NORMAL = Model.load("normal").knowing("sigma").observed(censor_right="M")
PAPER = {"mu": 50, "sigma": 40, "M": 100}
GAMMA_ON_A_LINE = "4*polygamma(1, 2*rate) - 2/rate"
HARDY_WEINBERG = Model.load("multinomial").replace(constraints=["p1 + p2 + p3 = 1", "p2^2 = 4*p1*p3"])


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
        (Model.load("normal").replace(constraints="mu = 0"), "nu", "n*sum(x_i, i, 1, n)/sum(x_i^2, i, 1, n)"),
        (Model.load("weibull").replace(constraints="shape = 2"), "mle[scale]", "sqrt(sum(x_i^2, i, 1, n)/n)"),
        (Model.load("gamma").replace(constraints="shape = 2*rate"), "information[rate, rate]", GAMMA_ON_A_LINE),
        (HARDY_WEINBERG, "variance[p1]", "2*p1^(3/2)*(1 - sqrt(p1))"),
        (Model("a*phi((a - v*x)/sqrt(x))/x^(3/2)", ["a > 0", "v > 0"], "x > 0"), "information[a, v]", "-1"),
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
    formula = derive("rayleigh", timeout=30).formulas["bias[sigma]"]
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


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", ["multinomial", "exponential_truncated", Model.load("rayleigh").observed(censor_right=2)], ids=str
)
def test_every_proved_formula_has_the_density_in_a_claim(model):
    theory = derive(model, timeout=30)
    proved = [formula for formula in theory.formulas.values() if formula.basis == "proved"]
    assert len(proved) > 8
    density = theory.derivation.model.density
    of_a_row = theory.derivation.sums.written(density).args[0]
    for formula in proved:
        parts = {part for result in formula.proofs for term in result.parsed.terms for part in subterms(term)}
        assert parts & {density, of_a_row}, formula.name


def test_a_claim_cut_short_by_a_busy_machine_gets_its_processor_time(monkeypatch):
    clock, real_prove = {"wall": 0.0, "processor": 0.0}, formulas.prove

    def prove_at_quarter_speed(claim, timeout, crosscheck):
        spent = min(timeout / 4, 1.5)
        clock["processor"] += spent
        clock["wall"] += 4 * spent
        return real_prove(claim, 30) if spent == 1.5 else formulas.Result(claim, "undecided", None)

    monkeypatch.setattr(formulas, "prove", prove_at_quarter_speed)
    monkeypatch.setattr(formulas, "monotonic", lambda: clock["wall"])
    monkeypatch.setattr(formulas, "process_time", lambda: clock["processor"])
    assert derive("exponential", timeout=2).formulas["information[rate, rate]"].basis == "proved"
    assert derive("exponential", timeout=1).formulas["information[rate, rate]"].basis == "confirmed"


def test_a_removable_pole_is_a_stated_condition():
    theory = derive(Model("(1 + a*x)/2", ["-1 < a < 1"], "-1 < x < 1"), at={"a": 0}, timeout=30)
    formula = theory.formulas["information[a, a]"]
    assert (formula.basis, list(map(str, formula.conditions))) == ("proved", ["a != 0"])
    assert formula.value == pytest.approx(1 / 3)


def test_the_delta_method_gives_no_number_at_a_corner():
    theory = derive("normal", at={"mu": 0, "sigma": 1}, delta="abs(mu)", timeout=0)
    assert theory.formulas["variance[abs(mu)]"].value is None


@pytest.mark.slow
def test_the_delta_method_keeps_long_formulas_in_named_parts():
    theory = derive(Model.load("normal").observed(censor_right="M"), delta="mu/sigma", timeout=0)
    assert len(theory.formulas["bias[mu/sigma]"].written.short.text) < 100


def test_a_constraint_with_two_branches_is_not_narrowed_silently():
    with pytest.raises(InputError, match="several values of mu"):
        derive(Model.load("normal").replace(constraints="mu^2 = 4"))


def test_a_new_parameter_needs_a_range_that_keeps_the_old_one():
    with pytest.raises(InputError, match="give a range for theta in which 1/theta > 0"):
        Model.load("exponential").reparametrised(None, rate="1/theta")
