import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import proofs
from numerics.fitting.nonparametric import plotting_positions
from numerics.fitting.sample import Sample
from proofs import InputError

DATA = {"time": [3.0, 5, 6, 8, 9, 12, 15, 15], "event": [1, 1, 0, 1, 1, 0, 1, 0]}
MODELS = [json.loads(line) for line in (Path(__file__).parents[1] / "data" / "models.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("expression", "formula"),
    [
        ("quantile(0.1)", "scale*(-log(0.9))^(1/shape)"),
        ("quantile(0.999)", "scale*log(1000)^(1/shape)"),
        ("survival(10)", "exp(-(10/scale)^shape)"),
        ("cdf(1)", "1 - exp(-(1/scale)^shape)"),
        ("quantile(0.75)/quantile(0.5)", "2^(1/shape)"),
    ],
)
def test_quantiles_and_tails_agree_with_their_formulas(expression, formula):
    result = proofs.fit("weibull", **DATA)
    named, written = result.interval(expression), result.interval(formula)
    assert (named.estimate, named.se, *named.profile) == pytest.approx(
        (written.estimate, written.se, *written.profile), rel=1e-6
    )


def test_an_expression_is_a_parameter_of_another_form_of_the_model():
    other = proofs.Model.load("gamma").reparametrised({"mean": "mean > 0"}, rate="shape/mean")
    direct, mean = proofs.fit(other, **DATA), proofs.fit("gamma", **DATA).interval("shape/rate", 0.9)
    assert (mean.estimate, mean.se) == pytest.approx((direct.estimate["mean"], direct.se["mean"]), rel=1e-4)
    assert mean.wald == pytest.approx(direct.wald(0.9)["mean"], rel=1e-4)
    assert mean.profile == pytest.approx(direct.profile(0.9)["mean"], rel=1e-6)


def test_a_quantile_without_a_closed_form():
    result = proofs.fit("gamma", **DATA)
    median = result.interval("quantile(0.5)")
    assert median.estimate == pytest.approx(stats.gamma.median(result.estimate["shape"]) / result.estimate["rate"])
    assert result.test(f"cdf({median.profile[1]}) = 0.5").p_value == pytest.approx(0.05, rel=1e-5)


def test_a_profile_that_never_falls_far_enough_has_an_open_end():
    result = proofs.fit("lomax", [0.1, 0.3, 0.5, 1, 2, 9])
    assert [ends[1] for ends in result.profile().values()] == [np.inf, np.inf]
    assert result.interval("1/alpha").profile[0] == 0
    assert result.summary(profile=True).as_dict()["profile95"]["alpha"][1] is None


def test_an_expression_that_turns_inside_the_interval():
    result = proofs.fit("weibull", **DATA)
    widest = max(abs(end - 1.5) for end in result.profile()["shape"])
    assert result.interval("(shape - 1.5)^2").profile == pytest.approx((0, widest**2), abs=1e-6)


def test_a_fit_can_be_pickled():
    result = proofs.fit("weibull", **DATA)
    assert pickle.loads(pickle.dumps(result)).profile() == result.profile()


def test_rounding_far_along_a_ridge_gives_no_false_end():
    result = proofs.fit("normal", lower=[15, 15, 12.14], upper=[None, None, 15], entry=[7.2, 12.8, 11.76])
    assert result.profile()["sigma"][1] == np.inf


def test_the_ratio_test_of_a_normal_mean_is_students():
    values = np.array([1.2, 0.3, 2.2, 1.9, -0.4])
    result = proofs.fit("normal", values)
    assert result.test("mu = 0").statistic == pytest.approx(
        5 * np.log1p(stats.ttest_1samp(values, 0).statistic ** 2 / 4)
    )
    both = result.test("mu = 0, sigma = 1")
    statistic = 2 * (result.loglik - stats.norm.logpdf(values).sum())
    assert (both.statistic, both.df, both.p_value) == pytest.approx((statistic, 2, np.exp(-statistic / 2)))


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("shap", "did you mean shape"),
        ("quantile(2)", "between 0 and 1"),
        ("survival(-1)", "not inside the support"),
        ("survival(scale)", "takes a number"),
        ("3", "no parameter"),
        ("log(-shape)", "no finite value"),
        ("__import__('os')", "column"),
    ],
)
def test_bad_expressions(expression, message):
    with pytest.raises(InputError, match=message):
        proofs.fit("weibull", **DATA).interval(expression)


def test_bias_is_corrected_only_under_a_known_scheme():
    assert proofs.fit("exponential", [1, 2, 5]).bias_corrected["rate"] == pytest.approx(3 / 8 * (1 - 1 / 3))
    assert proofs.fit("exponential", **DATA).bias_corrected is None
    inferred = proofs.fit("weibull", time=[1, 2, 3.5, 4, 4], event=[1, 1, 1, 0, 0])
    assert inferred.scheme == {"censor_right": 4}
    assert inferred.bias_corrected == pytest.approx(
        proofs.fit("weibull", [1, 2, 3.5, 4, 7], censor_right=4).bias_corrected
    )


@pytest.mark.parametrize("model", [model for model in MODELS if "bias" in model], ids=lambda model: model["id"])
def test_derived_bias_and_variance_match_the_reference(model):
    outcome = proofs.simulate(model, n=50, replicates=2, em_runs=0).outcomes[0]
    variances = np.linalg.inv(np.array(model["information"], dtype=float)).diagonal()
    assert [50 * each.derived for each in outcome.variance.values()] == pytest.approx(variances, rel=1e-7)
    assert [50 * each.derived for each in outcome.bias.values()] == pytest.approx(
        list(map(float, model["bias"])), abs=1e-7
    )


def test_plotting_positions_are_kaplan_and_meiers():
    time, event = np.array(DATA["time"]), np.array(DATA["event"])
    values, probabilities = plotting_positions(Sample(time, np.where(event, time, np.inf)))
    steps = stats.ecdf(stats.CensoredData.right_censored(time, event == 0)).cdf
    assert list(values) == [3, 5, 8, 9, 15]
    assert probabilities == pytest.approx((steps.evaluate(values) + steps.evaluate(values - 0.1)) / 2)


def test_plotting_positions_allow_for_intervals_and_late_entry():
    seen, unseen = np.array([1.0, 2, 3]), np.full(3, np.inf)
    inspected = Sample(np.r_[-unseen, seen], np.r_[seen, unseen], np.array([1.0, 5, 3, 3, 3, 5]))
    assert plotting_positions(inspected)[1] == pytest.approx([0.25, 0.5], abs=1e-4)  # pooled adjacent violators
    late = Sample(seen, seen, entry=np.array([0, 0, 1.5]))
    assert plotting_positions(late)[1] == pytest.approx([0.25, 0.625, 0.875])


def test_a_profile_that_floating_point_cuts_short_is_not_called_unbounded(monkeypatch):
    def give_out(*_):
        raise FloatingPointError

    result = proofs.fit("weibull", **DATA)
    monkeypatch.setattr("numerics.fitting.maximum.Problem.ascend", give_out)
    assert np.isnan(result.profile()["shape"]).all()
    assert "[nan, nan]" in str(result.summary(profile=True))
