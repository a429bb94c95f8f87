import pandas as pd
import pytest

from featquant.analysis.claims import judge_claims
from featquant.analysis.summary import ALL, Summary
from featquant.study.loading import load_study

STUDY = load_study("paper")


def published_scores():
    rows = [
        (algorithm, feature_set, fold, "ok", rmse)
        for algorithm, results in STUDY.published.rmse.items()
        for feature_set, rmse in results.items()
        for fold in range(1, 6)
    ]
    return pd.DataFrame(rows, columns=["algorithm", "feature_set", "fold", "status", "rmse"])


def claims(scores):
    return judge_claims(Summary(STUDY, scores), STUDY.published)


def test_the_published_scores_bear_out_the_published_claims():
    judged = claims(published_scores())
    assert judged.verdict.tolist() == ["held"] * 7
    assert [text.split("%")[0] for text in judged.ours[:4]] == ["10.16", "4.04", "1.05", "6.24"]


def test_other_scores_give_other_verdicts():
    scores = published_scores()
    scores.loc[scores.algorithm.isin(["flaml", "h2o", "auto-sklearn"]), "rmse"] = 1.5
    scores.loc[scores.algorithm == "svd", "rmse"] = 0.8
    assert claims(scores).verdict.tolist() == ["held", "not held", "held", *["not held"] * 4]


def test_one_failed_fold_keeps_an_algorithm_out_of_every_average():
    scores = published_scores()
    scores.loc[scores.query("algorithm == 'h2o' and feature_set == 'stripped-no-stats'").index[0], "status"] = "failed"
    summary = Summary(STUDY, scores)
    assert summary.groups()["AutoML"] == ["auto-sklearn", "flaml"]
    assert len(summary.groups()[ALL]) == 10
    assert claims(scores).verdict.tolist() == ["held", "not tested", "held", *["not tested"] * 4]


@pytest.mark.parametrize(("seed", "folds", "reason"), [(None, 5, None), (1, 5, "seed"), (None, 2, "2 of 5 folds")])
def test_only_the_papers_folds_are_comparable(seed, folds, reason):
    found = Summary(load_study("paper", seed=seed), published_scores().query(f"fold <= {folds}")).why_not_comparable()
    assert found is None if reason is None else reason in found
