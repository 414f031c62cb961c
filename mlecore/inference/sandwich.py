"""Standard errors that hold when the model's spread is wrong, or when rows in a cluster are alike."""

import numpy as np
import pandas as pd

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.formatting import counted
from mlecore.models.model import Model
from mlecore.models.observations import take
from mlecore.models.values import check_same_order
from mlecore.tables.columns import column_of, usable

_FEW_CLUSTERS = 40


def cluster_codes(model: Model, cluster: object) -> np.ndarray:
    """Each used row's cluster, counted from 0. `cluster` is a column's name, or a label for each row that was given."""
    used = model.observations.used
    if isinstance(cluster, str) and model.varies:
        labels = usable(column_of(model.by_row[0].variables.frame, cluster))
    elif np.ndim(cluster) == 1:  # type: ignore[arg-type]
        labels = pd.Series(cluster)
        if isinstance(cluster, pd.Series) and model.varies:
            check_same_order(model.by_row[0].variables.frame.index, cluster, "clusters")
    else:
        raise DataError("Give cluster as one label for each value, or in a regression as the name of a column.")
    if len(labels) != (size := model.y.size if used is None else used.size):
        raise DataError(f"There are {counted(size, 'row')} but {counted(len(labels), 'cluster label')}. Give one each.")
    codes, found = pd.factorize(labels if used is None else labels[used])
    if (lacking := codes < 0).any():
        row = take(np.arange(size), used)[lacking.argmax()] + 1
        raise DataError(f"Row {row:,} has no cluster. Fill it in, or leave that row out and fit again.")
    if len(found) < 2:
        raise DataError("Every row is in the same cluster, which leaves nothing to compare. Give at least two.")
    return codes


def sandwich_root(model: Model, theta: Floats, root: Floats, codes: np.ndarray | None) -> Floats:
    """The root of H⁻¹ (Σ s s′) H⁻¹, where s is the score of each observation or cluster. `root` is that of H⁻¹."""
    if not model.family.smooth:
        raise DataError(
            f"The {model.family.adjective} log-likelihood has corners, so it has no curvature for a sandwich to use."
        )
    scores, weights = model.scores(theta, root), model.observations.weights
    if codes is not None:
        count = codes.max() + 1
        scores = np.column_stack([np.bincount(codes, column) for column in scores.T]) * np.sqrt(count / (count - 1))
    elif weights is not None:
        scores /= np.sqrt(weights)[:, None]
    spreads, axes = np.linalg.eigh(scores.T @ scores)
    robust = root @ (axes * np.sqrt(spreads.clip(0)))
    if (vanished := np.vecdot(robust, robust) < 1e-10 * np.vecdot(root, root)).any():
        unit = "row" if codes is None else "cluster"
        raise DataError(
            f"No {unit} pulls {model.names[vanished.argmax()]} either way, so its robust standard error would be 0. "
            f"This happens when a predictor singles out each {unit}. Use more {unit}s within each group."
        )
    return robust


def sandwich_note(codes: np.ndarray | None) -> str:
    if codes is None:
        return "The standard errors are robust (sandwich) ones. They still take the rows to be independent."
    count = int(codes.max()) + 1
    note = f"The standard errors are robust (sandwich) ones, which take only the {count:,} clusters to be independent."
    return note + f" With fewer than about {_FEW_CLUSTERS} clusters they tend to be too small." * (
        count < _FEW_CLUSTERS
    )
