"""Point unused factors at interactions that only features can show.

On sparse data the ids alone find no factor, and a fit that starts from there would never leave it.
"""

from collections.abc import Iterator

import numpy as np

from featquant.algorithms.probing.variational import REAL, Side

SEEDS_A_KIND = 3
# A direction counts once it stands this far above the strongest that noise would give.
MARGIN, MARGIN_DEVIATIONS = 1.05, 2.5
SEED_SPREAD = 0.5


def seed_factors(users: Side, items: Side, tables: dict[str, list[np.ndarray]], errors: np.ndarray) -> None:
    """Replace the items' weakest factors by the directions that explain more. Users are updated first."""
    energies = users.energies() * items.energies()
    for energy, direction in sorted(_directions(users, items, tables, errors), key=lambda found: -found[0]):
        if energy > energies[weakest := energies.argmin()]:
            spread = np.sqrt(items.counts @ direction**2 / items.counts.sum())
            items.means[:, 1 + weakest], energies[weakest] = direction * SEED_SPREAD / spread, np.inf


def _directions(
    users: Side, items: Side, tables: dict[str, list[np.ndarray]], errors: np.ndarray
) -> Iterator[tuple[float, np.ndarray]]:
    """The variance that each would explain, and a value for each item."""
    of_users, of_items = _whitened(tables["user"], users.counts), _whitened(tables["item"], items.counts)
    n_rows, noise = len(errors), float(errors.std())

    def strong(moments: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
        """Under noise alone, the moments are independent with the errors' variance."""
        values, vectors = np.linalg.eigh((moments.T @ moments).astype(float))
        edge = noise * (MARGIN * np.sqrt(moments.shape).sum() + MARGIN_DEVIATIONS)
        for value, vector in list(zip(values, vectors.T, strict=True))[-SEEDS_A_KIND:]:
            if value > edge**2:
                yield (value - noise**2 * len(moments)) / n_rows, vector

    def by_owner(sums: np.ndarray, side: Side) -> np.ndarray:
        return sums[side.counts > 0] / np.sqrt(side.counts[side.counts > 0, None])

    if of_items.size:
        sums = users.matrix(errors) @ of_items
        yield from ((energy, of_items @ vector) for energy, vector in strong(by_owner(sums, users)))
        if of_users.size:
            yield from ((energy, of_items @ vector) for energy, vector in strong(of_users.T @ sums / np.sqrt(n_rows)))
    if of_users.size:
        sums = items.matrix(errors) @ of_users
        for energy, vector in strong(by_owner(sums, items)):
            yield energy, sums @ vector / (items.counts + noise**2 / energy)


def _whitened(tables: list[np.ndarray], counts: np.ndarray) -> np.ndarray:
    """Columns that span the same, and over the rows are uncorrelated with unit variance."""
    if not tables:
        return np.empty((len(counts), 0), REAL)
    shares = (counts / counts.sum()).astype(REAL)
    table = np.hstack(tables)
    table -= shares @ table
    values, vectors = np.linalg.eigh(((table.T * shares) @ table).astype(float))
    kept = values > 1e-3 * values.max()
    return table @ (vectors[:, kept] / np.sqrt(values[kept])).astype(REAL)
