"""What a display claims, and when a failure counts against its author."""

from pathlib import Path

import pytest

NORMAL = "sample X_i ~ normal(mu, sigma)"
DOUBTFUL = (Path(__file__).parents[1] / "data" / "doubtful_readings.txt").read_text().splitlines()[1:]


@pytest.fixture
def steps(checked):
    """Check lines that are displays, or directives where they start with a directive's word."""

    def check(*lines):
        words = ("assume", "let ", "sample", "define", "skip", "reset", "strict", "asume")
        text = "\n".join(f"% statproof: {line}" if line.startswith(words) else rf"\[ {line} \]" for line in lines)
        return checked(text, timeout=3).steps

    return check


@pytest.mark.parametrize(
    ("lines", "verdicts"),
    [
        # A slip carried down a chain is one false step; a misprint in one row is two.
        (["strict", r"2x = x + x \\ = 3x \\ = x + 2x"], "proved refuted proved"),
        (["strict", r"2x = x + x \\ = 3x \\ = 4x/2"], "proved refuted refuted"),
        (["let w = 2*x", "w + 0 = 2x", "reset", "w + 0 = 2x"], "proved refuted"),
        (["let a = x", "let b = a + 1", "let a = y", "b - a = x + 1 - y"], "proved"),
        ([r"\ell := \ln w", "let w = 2*x", "assume x > 0", r"\frac{d\ell}{dx} = 1/x"], "proved"),
        (["let z = 2*x", r"\int_0^1 z\,dz = 1/2", r"\frac{d}{dz} z^2 = 4x"], "proved proved"),
        ([r"g(t) := \beta t", r"g'(\beta) = \beta"], "proved"),
        ([r"\lambda(t) := 2\lambda t", r"\int_0^1 \lambda(u)\,du = \lambda"], "proved"),
        ([r"s^2 := x^2 + 1", r"s^4 = (x^2 + 1)^2, \quad s \cdot s = x^2 + 1"], "proved proved"),
        ([r"\ln L(a) := -a^2", r"\frac{d}{da}\ln L = -2a, \quad L(0) = 1"], "proved proved"),
        ([r"L := 2x, \quad \mathcal{L} := 3x", r"L + \mathcal L = 5x"], "proved"),
        ([r"\mathrm{MSE}(\hat\theta) := v", r"\mathrm{MSE}[\hat\theta] = v", r"\mathrm{MSE}(T) = v"], "proved unread"),
        (["define", r"I = \int_0^1 \foo\,dx = 2x", "I + I = 4x"], "unread proved"),
        (["define", r"w = \foo", "w + 1 = 2"], "unread unread"),
        (["let a = b + 1", "let b = a + 1", "b + 1 = 2"], "unread unread"),
        (["define", r"f(x) = x^2, \quad f'(x) = 3x"], "refuted"),
        (["assume x_m > 0, k < n", r"\sum_i (x_i - x_m) = \sum_i x_i + n x_m"], "refuted"),
        (["define", r"f(x) = x, \quad x > 0 \\ f(x) = 0, \quad x < 0", "f(1) = 1"], "unread unread"),
        ([r"\phi(0) = 1, \quad 1 + 1 = 3"], "undecided refuted"),
        ([r"\ell(\mu) := -(x - \mu)^2, \quad \hat\mu := x + 1", r"\frac{d\ell(\hat\mu)}{d\mu} = -2"], "proved"),
        (
            ["strict", r"\ell(\mu) := -(x - \mu)^2, \quad \hat\mu := x + 1", r"\partial_\mu \ell(\hat\mu) = 0"],
            "refuted",
        ),
        ([r"\ell(\sigma^2) := \sigma^4", r"\frac{\partial\ell(3)}{\partial\sigma^2} = 6"], "proved"),
        (["strict", r"\sum_{i=m+1}^n 2 = 2(n - m) \ge 0", r"\sum_{i=m+1}^n x_i = \sum_i x_i"], "proved proved refuted"),
        (["strict", r"r_i := y_i - x_{i1}", r"\sum_i r_i = \sum_i y_i"], "unread"),
        ([r"w \overset{\text{def}}{=} 2x", r"w \overset{\text{def}}{=} x + x"], "proved"),
        (
            ["strict", r"x^2 < x \text{\quad for } 0 < x < 1", r"\textbf{a}\textbf{b} = \textbf{b}\textbf{a}"],
            "proved unread",
        ),
        (["skip", "1 = 2", "1 = 1"], "proved"),
        ([r"\log 100 = 2, \quad 0.33/0.071 = 4.67"], "undecided undecided"),
        (["strict", r"k! \ge 2^{k-1}, \quad \binom m2 \ge 0, \quad k! \ge 2^k"], "undecided undecided refuted"),
        (["define", r"L(a) = e^{-a^2} \\ \ln L(a) = -a^2", "L(0) = 1"], "proved"),
        (
            ["assume n > 1", r"\partial_\beta \sum_i \mu_i^2 = 2\sum_i \mu_i x_i, \quad \partial_\mu n = 0"],
            "unread proved",
        ),
        (
            [r"\dv[2]{x} x^3 = 6x, \quad \pdv{x^2y^2}{x}{y} = 4xy, \quad \dv{\sin x}{x} = \cos x"],
            "proved proved proved",
        ),
        (["let z = x - m", r"\int_{-\infty}^\infty x\phi(z)\,dz = m", r"\int_0^1 mz\,dz = m"], "unread refuted"),
        (["assume mu > 0, b > 0", r"\frac{\partial\mu}{\partial b} = x\mu, \quad \partial_b \mu = 0"], "unread proved"),
        (["let r_i = y_i - b", r"\sum_{t=1}^n (r_t + b) = \sum_i y_i, \quad r_n + b = y_n"], "proved unread"),
        (["let r_i = x_i - sum(x_j, j, 1, n)/n", r"\sum_j r_j = 0"], "proved"),
        (["let w_i = 1/n", "let a_n = 1/n", r"\sum_j w_j = 1, \quad 2a_2 = 1"], "proved unread"),
        (["let S_x = 2", "S_x + S_y = 2"], "refuted"),
        (["assume 0 < p_i < 1", r"\sum_{l=1}^n p_l^2 \le \sum_{l=1}^n p_l"], "proved"),
        (["strict", r"\sum_{i=1}^N (y_i - c) = \sum_i y_i - Nc"], "unread"),
        (["strict", "f(x) := x^2", r"\frac{df}{dx}(a) = 2a, \quad \frac{df}{dx}(3) = 12"], "proved refuted"),
        (["strict", "f(x) := x^2", r"\frac{df}{dx}(x + 1) = 2x + 2"], "unread"),
        (["strict", r"\ell(a, b) := a^2b", r"\frac{\partial\ell}{\partial a}(1, b) = 2b"], "proved"),
        (["strict", "F(b - a) + F(a - b) = 1, n(b - a) + n(a - b) = 1"], "unread refuted"),
        (["sample X_i ~ poisson(b)", r"E[\prod_i X_i] = b^n, \quad E[\prod_i X_1 X_i] = b^{2n}"], "proved unread"),
        (["sample X_i ~ poisson(b)", r"E[e^{t\sum_i X_i}] = e^{nb(e^t - 1)} = E[e^{\sum_i X_i}]"], "proved refuted"),
        ([r"\mu := E[X]", r"E[(X - \mu)^2] = E[X^2] - \mu^2 = E[X^2] + \mu^2"], "proved unread"),
        ([r"E[(T - a)^2] = E[(T - E[T])^2] + 2E[(T - E[T])(E[T] - a)] + E[(E[T] - a)^2]"], "proved"),
        ([r"E[\sum_i (X_i - E[X_i])] = 0, \quad E[E[X_1] X_2] = E[X_2]^2"], "proved unread"),
        ([r"\sum_{t=1}^2 (-1)^t E[X_t] = 0, \quad E[\sum_{t=1}^n X_t] = \sum_{t=1}^n E[X_t]"], "unread proved"),
        ([NORMAL, r"\sum_{t=1}^n E[X_t] = n\mu, \quad \sum_{t=1}^n E[X_t X_1] = n\mu^2"], "proved unread"),
        ([r"\int_0^1 x_t\,dt = x_t, \quad \int_0^1 \sigma_x\,dx + 0 = \sigma_x"], "unread proved"),
        (["f(t) := x_t", "f(1) - f(2) = 0"], "unread"),
        (["sample y_i ~ normal(mu, sigma)", r"E[y_1 - y] = \mu - y"], "proved"),
        # An observation takes only the values of its distribution.
        (["sample X ~ bernoulli(p)", r"X^3 = X, \quad X + X^2 = pX"], "proved refuted"),
        (["sample X_i ~ uniform(0, b)", r"\sum_i X_i \le nb", r"\sum_i X_i \le b"], "proved refuted"),
        (["sample X ~ poisson(b)", r"X^2 \ge X"], "undecided"),
        (["sample X ~ exponential(lambda)", "let lambda = 1/theta", r"E[X] = \theta"], "proved"),
        ([NORMAL, r"E[X] = \mu, \quad E_\mu[X_1] = \mu, \quad E\sum_i X_i/n = \mu"], "proved proved proved"),
        ([NORMAL, r"E[\sum_i X_i/n] = \mu, \quad E[X X_1] = \mu^2, \quad E_\nu[X_1] = \mu"], "proved unread unread"),
        ([NORMAL, r"\left. E[X_1 - \mu] \right|_{\mu=0} = 0"], "unread"),
        ([NORMAL, r"\Cov(X_5, \sum_{i=1}^3 X_i) = 0, \quad \Cov(X_2, \sum_i X_i) = \sigma^2"], "proved proved"),
        ([NORMAL, r"\sum_{i=1}^n \Cov(X_i, \sum_{j=1}^m X_j) = n\sigma^2"], "unread"),
        (["strict", "w = x + 1"], "unread"),
        (["strict", r"x + x \overset{!}{=} 0, \quad x \approx 1, \quad x + x \overset{(1)}{=} 2x"], "proved"),
        (["strict", r"x > 1 \Rightarrow x^2 > 1", r"x > 2 \iff x > 1"], "proved refuted"),
        (["assume 0 < pi < 1", r"\pi(1 - \pi) \le 1/4, \quad \pi + \pi = 1"], "proved refuted"),
        (["assume x_i > 0", r"\sum_j |x_j| = \sum_i x_i, \quad |x_2| = x_2"], "proved proved"),
        (["strict", r"\sum_i 1 = n", r"1/n > 0", r"n \cdot n \ge 2n"], "proved proved refuted"),
    ],
)
def test_verdicts(lines, verdicts, steps):
    assert [step.verdict for step in steps(*lines)] == verdicts.split()


@pytest.mark.parametrize(
    ("display", "directives"),
    [
        (r"\frac{\sigma}{\sigma^2} = \frac1\sigma", ["assume sigma > 0"]),
        (r"\mu\sqrt{\sigma^2} = \sigma\mu", ["assume sigma > 0"]),
        (r"\ln\frac{p}{1-p} = \ln p - \ln(1-p)", ["assume p > 0", "assume p < 1"]),
        (r"\ln\prod_i x_i = \sum_i \ln x_i", ["assume x_i > 0"]),
        (r"\frac{n-1}{n-1} = 1", ["assume n > 1"]),
        (r"\sum_i (x_i - \bar x) = 0", ["let x_bar = sum(x_i, i, 1, n)/n"]),
        (r"(n-1)(n-2) \ge 0", []),
        (r"\Phi(1.96) = 0.975", []),
    ],
)
def test_an_unstated_assumption_is_no_error(display, directives, steps):
    (step,) = steps("strict", display)
    assert (step.verdict, sorted(line.directive for line in step.advice)) == ("undecided", sorted(directives))


@pytest.mark.parametrize(
    "display",
    [r"\frac{\sigma}{\sigma^2} = \frac2\sigma", r"\ln(ab) = \ln a \ln b", r"\frac{1}{1-x} > 0", r"\Phi(1.96) = 0.95"],
)
def test_a_false_step_is_refuted_where_all_is_defined_and_positive(display, steps):
    (step,) = steps("strict", display)
    assert (step.verdict, step.result.undefined) == ("refuted", None)
    assert not any(value.startswith(("-", "0")) for value in (step.counterexample or {}).values())


def test_an_expectation_with_no_distribution_may_be_a_definition(steps):
    unread, proved = steps(r"E[X] = \int_0^1 x\,dx = 1/2")
    assert ([line.directive for line in unread.advice], proved.verdict) == (["define"], "proved")


def test_a_negative_value_counts_once_the_name_is_constrained(steps):
    assert steps("assume x > -1", "|x| = x")[0].verdict == "refuted"


def test_a_remark_in_passing_does_not_excuse_a_slip(checked):
    text = "% statproof: strict\n" + r"\[ a + b = b + a \] They agree at $a = b$. \[ (a - b)^2 = 2(a - b)^2 \]"
    assert [step.verdict for step in checked(text).steps] == ["proved", "refuted"]


@pytest.mark.parametrize(
    "display",
    [
        r"\frac{\partial\ell}{\partial\mu} = 0",
        r"\frac{\partial}{\partial\theta}\log L = 0",
        r"\frac{d}{dx}(uv) = 0",
        r"E[X] = \mu",
        r"E[XY] = E[X]E[Y]",
        r"E[\hat\theta] = \hat\theta",
        r"E[x] = x",
        r"\operatorname{Var}\sum_i X_i = \sum_i \operatorname{Var}(X_i)",
        r"e^{i\pi} = -1",
        r"\Phi(w) + \Phi = 2\Phi",
        r"y \cdot y = y, \quad y \in \{0, 1\}",
        r"2x = 4 \text{ so } x + 1 = 3",
        r"\sum_i x_i - x_n = 0",
        r"f(x + h) \ge f(x)",
    ],
)
def test_what_is_not_understood_is_neither_passed_nor_called_wrong(display, steps):
    assert {step.verdict for step in steps("strict", display)} == {"unread"}


@pytest.mark.parametrize(
    "directive",
    ["asume x > 0", "assume x >", "let 2 = x", "let f(x, x) = x", "sample X ~ cauchy(0)", "sample X ~ normal(0, s^2)"],
)
def test_a_bad_directive_is_unread(directive, steps):
    assert [(step.verdict, step.line) for step in steps(directive, "1 = 1")] == [("unread", 1), ("proved", 2)]


def test_a_step_is_not_refuted_for_want_of_an_unread_assumption(steps):
    assert [step.verdict for step in steps("assume 2x < 1", "x^2 < 1 + x")] == ["unread", "unread"]


@pytest.mark.parametrize(
    ("law", "mean", "variance", "third"),
    [
        ("normal(a, b)", "a", "b^2", "a^3 + 3ab^2"),
        ("exponential(a)", "1/a", "1/a^2", "6/a^3"),
        ("gamma(a, b)", "a/b", "a/b^2", "a(a+1)(a+2)/b^3"),
        ("chisquare(a)", "a", "2a", "a(a+2)(a+4)"),
        ("uniform(0, a)", "a/2", "a^2/12", "a^3/4"),
        ("beta(a, b)", r"\frac{a}{a+b}", r"\frac{ab}{(a+b)^2(a+b+1)}", r"\frac{a(a+1)(a+2)}{(a+b)(a+b+1)(a+b+2)}"),
        ("lognormal(0, a)", "e^{a^2/2}", "(e^{a^2} - 1)e^{a^2}", "e^{9a^2/2}"),
        ("bernoulli(a)", "a", "a(1-a)", "a"),
        ("binomial(3, a)", "3a", "3a(1-a)", "3a + 18a^2 + 6a^3"),
        ("poisson(a)", "a", "a", "a^3 + 3a^2 + a"),
    ],
)
def test_moments_are_the_textbook_ones(law, mean, variance, third, steps):
    found = steps(
        f"sample X_i ~ {law}",
        "let X_bar = sum(X_i, i, 1, n)/n",
        rf"E[\bar X] = {mean}, \quad n \mathrm{{Var}}(\bar X) = {variance}, \quad E[X_1^3] = {third}",
    )
    assert [step.verdict for step in found] == ["proved"] * 3


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ([r"\mathrm{Var}(aX + b) = a^2 \mathrm{Var}(X)"], "proved"),
        ([r"\mathrm{Cov}(X, Y) = E[XY] - E[X]E[Y]"], "proved"),
        ([NORMAL, r"E(X_1 - \mu)^2 = \sigma^2"], "proved"),
        ([NORMAL, r"E[X_1 X_2] = \mu^2 + \sigma^2"], "refuted"),
        ([NORMAL, r"E[X_i X_j] = \mu^2"], "unread"),
        ([NORMAL, r"E[\bar X] = \mu"], "unread"),
        ([NORMAL, r"E[X_1 \mid X_1 > 0] = \mu"], "unread"),
        ([NORMAL, r"E[1/\sum_i X_i] = 1/(n\mu)"], "unread"),
        ([NORMAL, r"\mathrm{Cov}(\sum_{i=1}^n X_i, \sum_{i=1}^m X_i) = 0"], "unread"),
        ([NORMAL, "sample Y_i ~ any(0, 1)", r"\mathrm{Var}(\sum_i X_i - \sum_{j=1}^m Y_j) = n\sigma^2 + m"], "proved"),
        (["sample y_t ~ any(b*x_t, 1)", r"E[\sum_{t=1}^T y_t] = b\sum_{t=1}^T x_t"], "proved"),
        (["sample y_i ~ any(1, 1)", r"E[y_n + y_1] = 2"], "unread"),
        (["sample y_s ~ any(1, 1)", r"E[\sum_{s=1}^n y_s] = n"], "unread"),
        (["sample X ~ bernoulli(p)", r"R(p) := E[(X - p)^2]", "R(1/2) = 1/4 + p - 1/2"], "unread"),
        (["sample X ~ any(0, 1)", "assume Y > 0", "E[Y] = 0"], "unread"),
        (["sample X ~ any(0, 1)", "E[X^3] = 0"], "unread"),
    ],
)
def test_expectations(lines, verdict, steps):
    assert [step.verdict for step in steps(*lines)] == [verdict]


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_reading_that_the_author_may_not_mean_gives_no_verdict(case, steps):
    wrong, *lines = case.split(" ;; ")
    assert steps("strict", *lines)[-1].verdict != wrong


@pytest.mark.parametrize("row", [r"(2) \quad {}", r"(b)\; {}", r"{} \quad (3a)", r"{} \qquad (A.1)", r"{} \quad (ii)"])
def test_a_number_typed_beside_a_step_is_no_factor(row, steps):
    found = steps("strict", row.format("x + x = 2x"), row.format("x + x = 3x"))
    assert [step.verdict for step in found] == ["proved", "refuted"]
