"""Bring the study in an older store to today's shape."""

from typing import Any

from featquant.study.designs import IDS


def migrated(study: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 had a key for each derived design, and no placebos but those of `--placebo`."""
    if "design" in study:
        return study
    study = study | {"placebos": False, "design": {"kind": "run"}}
    if ablation := study.pop("ablation", None):
        listed = [
            {
                "labels": {"feature": each["feature"], "comparison": each["comparison"]},
                "family": each["comparison"],
                "with_set": each["with_set"],
                "without_set": each["without_set"],
            }
            for each in ablation["contrasts"]
        ]
        kept = {key: ablation[key] for key in ("whole_set", "placebo")}
        study["design"] = kept | {"kind": "ablation", "listed": listed, "seeds": ablation["repeats"]}
    if curve := study.pop("quantity_curve", None):
        listed = [
            {"labels": {"feature": feature, "known_share": share}, "with_set": name, "without_set": IDS}
            for feature, points in curve["coverage"].items()
            for share, name in points
        ]
        kept = {key: curve[key] for key in ("whole_set", "counts", "orders")}
        study["design"] = kept | {"kind": "curve", "listed": listed}
    return study
