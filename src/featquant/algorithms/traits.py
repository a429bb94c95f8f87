"""What an adapter declares of itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Traits:
    """Write it with literal keywords alone: it is read without importing the adapter, whose library may be missing."""

    uses_features: bool = True
    # What it can learn from: "ratings", "interactions" or both.
    feedback: tuple[str, ...] = ("ratings",)
    # The keys of an entry that it needs, and the further ones that it takes.
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    # Libraries that it runs without importing them itself.
    libraries: tuple[str, ...] = ()
    needs_java: bool = False
    # Whether a user's or item's feature that is only a second id gains it nothing, and so needs no placebo.
    tells_ids_apart: bool = False
    # Whether its fits on one fold start from a shared one, and so belong in one job.
    shares_fit: bool = False
    # Whether it must have statistics that leave out a row's own rating, whatever the study says.
    out_of_fold: bool = False
    # Whether it fits itself to `Context.list_metric`.
    reads_list_metric: bool = False
