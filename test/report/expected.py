"""Writes expected.json: random cases, and their figures by scikit-learn, SciPy and krippendorff.

    python test/report/expected.py > test/report/expected.json
"""
import json

import krippendorff
import numpy as np
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

random = np.random.default_rng(7)


def graded(kind, labels, rows):
    gold = random.integers(labels, size=rows)
    leaning = np.ones((rows, labels)) + 1.5 * np.eye(labels)[gold]
    hundredths = np.array([random.multinomial(100, random.dirichlet(row)) for row in leaning])
    shares, every = hundredths / 100, list(range(labels))
    answer, top = shares.argmax(axis=1), shares.max(axis=1)
    right = answer == gold
    interval = stats.binomtest(int(right.sum()), rows).proportion_ci(method="exact")
    # A little under each probability, so that binary fractions do not move it across the edge of a bin.
    actual, stated = calibration_curve(right, top - 1e-9, n_bins=10)
    sizes = np.histogram(top - 1e-9, bins=10, range=(0, 1))[0]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(gold, answer, labels=every, zero_division=np.nan)
    figures = {
        "accuracy": metrics.accuracy_score(gold, answer),
        "accuracy_interval": {"low": interval.low, "high": interval.high},
        "macro_f1": metrics.f1_score(gold, answer, average="macro"),
        "kappa": metrics.cohen_kappa_score(gold, answer),
        "brier": metrics.brier_score_loss(gold, shares, labels=every, scale_by_half=kind == "noul"),
        "ece": np.average(abs(actual - stated), weights=sizes[sizes > 0]),
        "auroc": metrics.roc_auc_score(right, top),
    }
    if kind == "score":
        figures["mean_error"] = metrics.mean_absolute_error(gold, answer)
        figures["rank_correlation"] = stats.spearmanr(hundredths @ every, gold).statistic
        figures["weighted_kappa"] = metrics.cohen_kappa_score(gold, answer, labels=every, weights="quadratic")
    by_label = [[None if np.isnan(x) else x for x in row] for row in zip(precision, recall, f1)]
    return {"kind": kind, "gold": gold.tolist(), "hundredths": hundredths.tolist(), "figures": figures, "labels": by_label}


def panel(scale, judges):
    truth = random.integers(3, size=(40, 1))
    votes = np.where(random.random((40, judges)) < 0.6, truth, random.integers(3, size=(40, judges))).astype(float)
    votes[random.random(votes.shape) < 0.15] = np.nan
    alpha = krippendorff.alpha(votes.T, level_of_measurement=scale)
    return {"scale": scale, "votes": [[None if np.isnan(x) else int(x) for x in row] for row in votes], "alpha": alpha}


def paired(rows, shift):
    before = random.integers(1, 90, size=rows)
    after = np.clip(before + random.integers(-20, 21, size=rows) + shift, 0, 100)
    up, down = int(((before < 50) & (after >= 50)).sum()), int(((before >= 50) & (after < 50)).sum())
    p_values = {"mean": stats.ttest_rel(after, before).pvalue, "pass_rate": stats.binomtest(up, up + down).pvalue}
    return {"before": before.tolist(), "after": after.tolist(), "p_values": p_values}


sizes = [("noul", 2, 25), ("noul", 2, 150), ("choice", 3, 80), ("choice", 12, 20), ("score", 3, 30), ("score", 5, 90)]
cases = {
    "graded": [graded(*size) for size in sizes],
    "panels": [panel(scale, judges) for scale in ("nominal", "interval") for judges in (2, 5)],
    "paired": [paired(60, 0), paired(120, 8)],
}
print(json.dumps(cases, separators=(",", ":")))
