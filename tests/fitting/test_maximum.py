"""Fresh fits against closed forms, and against likelihoods written separately in mpmath."""

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

import proofs
from proofs import InputError, NoMLE

INF = np.inf
LAPLACE = {"density": "exp(-abs(x - mu)/b)/(2*b)", "params": {"mu": "", "b": "b > 0"}}
# Each family's density and survival function, parameters to draw from, and SciPy's law there.
LAWS = {
    "normal": (mp.npdf, lambda x, m, s: mp.ncdf(-x, -m, s), stats.norm(7, 2)),
    "lognormal": (
        lambda x, m, s: mp.npdf(mp.log(x), m, s) / x,
        lambda x, m, s: mp.ncdf((m - mp.log(x)) / s),
        stats.lognorm(2.5),
    ),
    "weibull": (
        lambda x, k, b: k / x * (x / b) ** k * mp.exp(-((x / b) ** k)),
        lambda x, k, b: mp.exp(-((x / b) ** k)),
        stats.weibull_min(40),
    ),
    "gamma": (
        lambda x, a, r: r**a * x ** (a - 1) * mp.exp(-r * x) / mp.gamma(a),
        lambda x, a, r: mp.gammainc(a, r * x, regularized=True),
        stats.gamma(0.4),
    ),
    "cauchy": (
        lambda x, m, s: s / mp.pi / (s * s + (x - m) ** 2),
        lambda x, m, s: mp.atan2(s, x - m) / mp.pi,
        stats.cauchy(3),
    ),
}


def assert_is_maximum(family, lower, upper, entry, count):
    result = proofs.fit(family, lower=lower, upper=upper, entry=entry, count=count)
    density, survival, _ = LAWS[family]

    def loglik(*moves):
        at = [
            mp.mpf(result.estimate[name]) + result.se[name] * move for name, move in zip(result.se, moves, strict=True)
        ]

        def tail(x):
            return survival(mp.mpf(x), *at) if np.isfinite(x) else mp.mpf(int(x < 0))

        rows = zip(lower, upper, entry, count, strict=True)
        return mp.fsum(
            int(n) * mp.log((density(mp.mpf(a), *at) if a == b else tail(max(a, start)) - tail(b)) / tail(start))
            for a, b, start, n in rows
        )

    with mp.workdps(40):
        grid = np.array([[loglik(i * mp.mpf(1e-8), j * mp.mpf(1e-8)) for j in (-1, 0, 1)] for i in (-1, 0, 1)])
        first, second = np.array([-0.5, 0, 0.5]) / mp.mpf(1e-8), np.array([1, -2, 1]) / mp.mpf(1e-8) ** 2
        gradient = np.array([first @ grid[:, 1], grid[1] @ first], dtype=float)
        mixed = first @ grid @ first
        covariance = np.linalg.inv(-np.array([[second @ grid[:, 1], mixed], [mixed, grid[1] @ second]], dtype=float))
    assert result.loglik == pytest.approx(float(grid[1, 1]), abs=1e-7)
    assert covariance @ gradient == pytest.approx([0, 0], abs=1e-5)
    assert covariance.diagonal() == pytest.approx([1, 1], rel=5e-4)


@pytest.mark.parametrize("unit", [1e-60, 1, 1e60])
@pytest.mark.parametrize("family", LAWS)
def test_every_kind_of_row_at_any_scale(family, unit):
    rng, law = np.random.default_rng(3), LAWS[family][2]
    starts = rng.uniform(0, 0.3, 16)
    middles = rng.uniform(starts + 0.05, 0.9)
    lower, entry = unit * law.ppf(middles), unit * law.ppf(starts)
    upper = lower.copy()
    upper[:3], lower[3:5], upper[5:8], entry[::2] = (
        INF,
        -INF,
        unit * law.ppf(middles[5:8] + np.array([0.09, 1e-4, 1e-9])),
        -INF,
    )
    assert_is_maximum(family, lower, upper, entry, rng.integers(1, 9, 16))


@pytest.mark.parametrize(
    ("family", "lower", "upper"),
    [
        ("normal", 900, INF),
        ("normal", 500, 500.001),
        ("lognormal", 1e200, INF),
        ("weibull", 1e4, INF),
        ("weibull", -INF, 1e-30),
        ("gamma", 3000, 3001),
        ("gamma", -INF, 1e-30),
        ("cauchy", 1e18, INF),
        ("cauchy", -INF, -1e18),
    ],
)
def test_one_row_deep_in_a_tail(family, lower, upper):
    body = [9.0, 9.5, 10.0, 11.0]
    if lower == -INF and family != "cauchy":  # 1 - survival would need thousands of digits
        result = proofs.fit(family, lower=[*body, 0], upper=[*body, upper], count=[5000] * 4 + [1])
        shape, other = result.estimate.values()
        law = stats.weibull_min(shape, scale=other) if family == "weibull" else stats.gamma(shape, scale=1 / other)
        assert result.loglik == pytest.approx(5000 * law.logpdf(body).sum() + law.logpdf(upper) + np.log(upper / shape))
    else:
        assert_is_maximum(family, [*body, lower], [*body, upper], [-INF] * 5, [5000] * 4 + [1])


def test_data_far_from_zero_keep_their_digits():
    offsets = np.array([-3, -1, 0, 0.5, 2, 4]) / 1024
    result = proofs.fit("normal", 2.0**30 + offsets)
    assert result.estimate["sigma"] == pytest.approx(offsets.std(), rel=1e-6)


def test_a_large_sample_with_rare_events():
    time = np.random.default_rng(0).uniform(1, 2, 50_000)
    event = np.arange(50_000) % 20_000 == 1
    assert proofs.fit("exponential", time=time, event=event).estimate["rate"] == pytest.approx(3 / time.sum(), rel=1e-6)
    assert proofs.fit("lognormal", time).estimate["mu"] == pytest.approx(np.log(time).mean(), rel=1e-9)


@pytest.mark.parametrize(
    ("family", "data", "reason"),
    [
        ("normal", {"data": [4, 4, 4]}, "sigma -> 0"),
        ("weibull", {"lower": [None] * 3, "upper": [1, 2, 3]}, "every row is left-censored"),
        ("logistic", {"lower": [1, 2, 0], "upper": [3, 4, 5]}, "s -> 0"),
        ("normal", {"lower": [None, 5], "upper": [5, None], "count": [3, 7]}, "do not determine"),
        ("weibull", {"lower": [None, 1.008], "upper": [1.008, None], "count": [57, 143], "entry": 1.007}, "determine"),
        ("lognormal", {"lower": [None, 2], "upper": [1, None]}, "sigma -> infinity"),
        ("normal", {"data": [0.1, 0.2, 0.3, 9], "entry": 0}, "mu -> -infinity"),
        ("lomax", {"data": [1, 2, 3, 4]}, "alpha -> infinity"),
        ("poisson", {"data": [0, 0]}, "lambda -> 0"),
        ("bernoulli", {"data": [1, 1]}, "p -> 1"),
    ],
)
def test_no_maximum(family, data, reason):
    with pytest.raises(NoMLE, match=reason):
        proofs.fit(family, **data)


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [("normal", [1e200, 2e200], "change their unit"), ("beta", [0.5, 0.5 + 1e-9, 0.5 + 3e-9], "too many digits")],
)
def test_the_limits_of_floating_point_are_not_mistaken_for_no_maximum(family, data, message):
    with pytest.raises(InputError, match=message):
        proofs.fit(family, data)


@pytest.mark.parametrize("shape", [0.02, 19, 1e4, 1e8, 1e12, 1e15])
def test_the_gamma_keeps_its_digits_at_any_shape(shape):
    values, count = np.random.default_rng(0).gamma(shape, 40 / shape, 30), 10
    result = proofs.fit("gamma", values, count=count)
    with mp.workdps(60):
        n, mean, mean_log = 30 * count, mp.fsum(values) / 30, mp.fsum(map(mp.log, values)) / 30
        gap = mp.log(mean) - mean_log
        a = mp.exp(mp.findroot(lambda t: mp.log((t - mp.digamma(mp.exp(t))) / gap), mp.log(0.6 / gap), tol=1e-40))
        loglik = n * (a * mp.log(a / mean) + (a - 1) * mean_log - a - mp.loggamma(a))
        error = float(mp.sqrt(a / n / (a * mp.polygamma(1, a) - 1)))
    assert result.loglik == pytest.approx(float(loglik), abs=1e-6)
    assert result.estimate["shape"] == pytest.approx(float(a), abs=1e-6 * error)
    assert result.se["shape"] == pytest.approx(error, rel=1e-4)


def test_a_censored_gamma_of_vast_shape_is_a_normal():
    values = np.random.default_rng(0).normal(1e7, 1, 50)
    gamma, normal = (proofs.fit(family, values, censor_right=1e7 + 0.5) for family in ("gamma", "normal"))
    assert gamma.loglik == pytest.approx(normal.loglik, abs=1e-5)
    assert gamma.interval("sqrt(shape)/rate").profile == pytest.approx(normal.profile()["sigma"], rel=1e-5)


def test_students_t_near_its_normal_limit():
    """The start is on a plateau of huge nu, and the profile of mu runs off to it."""
    density = "gamma((nu + 1)/2)/(gamma(nu/2)*sqrt(nu*pi)*s)*(1 + ((x - mu)/s)^2/nu)^(-(nu + 1)/2)"
    model = {"density": density, "params": {"mu": "", "s": "s > 0", "nu": "nu > 0"}}
    values = stats.t(30, 5e7, 3e6).ppf((np.arange(200) + 0.5) / 200)
    values[-1] += 2e6
    result = proofs.fit(model, values)
    mu, s, nu = result.estimate.values()
    assert result.loglik == pytest.approx(stats.t.logpdf(values, nu, mu, s).sum(), abs=1e-8)
    assert result.loglik >= stats.t.logpdf(values, *stats.t.fit(values, 30, loc=5e7, scale=3e6)).sum()
    ends = result.profile()
    assert ends["nu"][1] == INF
    assert s < ends["s"][1] < 1.2 * s


def test_thin_intervals_far_from_one():
    values = 3e6 * stats.weibull_min(1000).ppf([0.1, 0.4, 0.6, 0.95])
    widths = (values + 0.04) - values
    result = proofs.fit("weibull", lower=values, upper=values + 0.04, count=1000)
    law = stats.weibull_min(result.estimate["shape"], scale=result.estimate["scale"])
    assert result.loglik == pytest.approx(1000 * np.log(law.pdf(values + 0.02) * widths).sum(), abs=1e-6)


@pytest.mark.parametrize("family", ["normal", "lognormal", "weibull", "gamma"])
@pytest.mark.parametrize(("value", "n"), [(152275097.5651965, 3), (970.5177634611475, 30), (2.809347940160294e-06, 7)])
def test_equal_values_have_no_maximum_however_their_mean_rounds(family, value, n):
    with pytest.raises(NoMLE, match="keeps rising"):
        proofs.fit(family, np.full(n, value), count=50)


def test_a_sharp_discrete_law_far_from_the_ends_of_its_support():
    model = {"density": "(1 - p)/(1 + p)*p^abs(x - 5000)", "discrete": True, "params": {"p": "0 < p < 1"}}
    result = proofs.fit(model, lower=[4998, 5000, 5001, 3000], upper=[4998, 5000, 5001, None])
    p = result.estimate["p"]
    assert p == pytest.approx(2**0.5 - 1)
    assert result.loglik == pytest.approx(3 * np.log(p * (1 - p) / (1 + p)), abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_a_plateau_of_rounding_noise_is_no_maximum(seed):
    """Excesses more spread than an exponential's drive a truncated logistic's centre to minus infinity."""
    entry = 1e6 + np.random.default_rng(seed).normal(size=6)
    with pytest.raises(NoMLE):
        proofs.fit("logistic", np.sort(entry) + np.array([0.01, 0.02, 0.1, 0.3, 1, 9]), entry=np.sort(entry))


def test_the_highest_of_several_peaks():
    values = np.array([-40, -39.5, 0, 20, 20.2, 20.4, 90])
    grid = np.linspace(-50, 100, 150_001)
    best = grid[stats.cauchy.logpdf(values[:, None], grid).sum(axis=0).argmax()]
    assert proofs.fit("cauchy", values, fix={"sigma": 1}).estimate["mu"] == pytest.approx(best, abs=1e-3)


def test_a_likelihood_with_corners():
    values = np.array([-2.0, 0.3, 1.0, 1.1, 2.5, 4.0, 9.0])
    spread = np.abs(values - 1.1).mean()
    result = proofs.fit(LAPLACE, values)
    assert result.estimate == pytest.approx({"mu": 1.1, "b": spread}, rel=1e-6)
    assert result.se == pytest.approx({"mu": spread / 7**0.5, "b": spread / 7**0.5}, rel=1e-4)


def test_censored_and_truncated_counts():
    result = proofs.fit("poisson", [1, 2, 3, 4], count=[30, 20, 10, 5], truncate_left=0, censor_right=4)

    def loglik(mean):
        law = stats.poisson(mean)
        return law.logpmf([1, 2, 3]) @ [30, 20, 10] + 5 * law.logsf(3) - 65 * law.logsf(0)

    mean = result.estimate["lambda"]
    assert result.loglik == pytest.approx(loglik(mean), abs=1e-9)
    assert loglik(mean + 1e-4) == pytest.approx(loglik(mean - 1e-4), abs=1e-9)
    with pytest.raises(InputError, match="whole number"):
        proofs.fit("poisson", [1.5])


def test_the_first_papers_estimators():
    """Its (3.1): n = 50, ten values with sum 2 below M = 3, and sigma = 2."""
    data = {"data": [0.2, 3], "count": [10, 40], "censor_right": 3, "fix": {"sigma": 2}}
    assert proofs.fit("normal", **data, method="counts").estimate["mu"] == pytest.approx(4.6832424671458284)
    result = proofs.fit("normal", **data, method="em", start={"mu": 4.6832424671458284})
    path = np.array([step["estimate"]["mu"] for step in result.trace])
    w = (3 - path[:-1]) / 2
    assert path[1:] == pytest.approx(2 / 50 + 0.8 * (path[:-1] + 2 * stats.norm.pdf(w) / stats.norm.sf(w)), rel=1e-9)
    assert result.estimate["mu"] == pytest.approx(4.0901703870559155)


def test_constraints():
    values = np.array([1.0, 2.5, 3.0, 6.0])
    mean, square = values.mean(), (values**2).mean()
    tied = proofs.fit("normal", values, constraints="mu = sigma")
    assert tied.estimate["mu"] == pytest.approx((np.sqrt(mean**2 + 4 * square) - mean) / 2)
    assert tied.aic == pytest.approx(2 - 2 * tied.loglik)
    fixed, constrained = (
        proofs.fit("weibull", values, fix={"shape": 2}),
        proofs.fit("weibull", values, constraints="shape = 2"),
    )
    assert constrained.se == pytest.approx({"shape": 0, **fixed.se}, rel=1e-4)
    assert constrained.profile()["scale"] == pytest.approx(fixed.profile()["scale"])
    for method in "newton", "em", "scoring", "bfgs":
        shares = proofs.fit("multinomial", [1, 2, 3], count=[2, 3, 5], method=method)
        assert shares.trace[-1]["estimate"] == pytest.approx({"p1": 0.2, "p2": 0.3, "p3": 0.5}, abs=1e-4)
        assert shares.se["p1"] == pytest.approx(np.sqrt(0.2 * 0.8 / 10), rel=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fix": {"sigm": 1}}, "did you mean sigma"),
        ({"fix": {"sigma": -1}}, "outside its range"),
        ({"fix": {"sigma": "wide"}}, "expected a number"),
        ({"constraints": "sigma = -1"}, "cannot be met"),
        ({"constraints": "mu = 1, 2*mu = 2"}, "repeat"),
        ({"constraints": "mu > 1"}, "expected an equation"),
        ({"method": "magic"}, "not a method"),
        ({"method": "counts"}, "fixed threshold"),
        ({"start": {"mu": 1}}, "sigma needs a value"),
        ({"censor_left": 3, "censor_right": 2}, "out of order"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        proofs.fit("normal", [1, 2, 4], **options)
