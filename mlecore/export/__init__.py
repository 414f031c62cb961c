"""Python and R scripts that reproduce a fit without mlecore, and CSV files that are safe to open."""

from mlecore.export.general import general_scripts
from mlecore.export.regression import regression_scripts
from mlecore.export.sample import is_plain, loglik_scripts, sample_scripts
from mlecore.export.source import DATA_FILE, Scripts
from mlecore.export.spreadsheet import csv_bytes, for_spreadsheet
from mlecore.inference.fit import Fit

__all__ = ["DATA_FILE", "Scripts", "csv_bytes", "for_spreadsheet", "loglik_scripts", "scripts"]


def scripts(fit: Fit) -> Scripts:
    """Scripts for any built-in model. They leave their figures in `estimates`, `se`, `loglik` and `intervals`.

    Examples
    --------
    >>> "dgamma" in scripts(mlecore.fit("gamma", [3, 5, 7, 18])).r
    True
    """
    if fit.built_in.is_glm and not fit.is_robust:
        return regression_scripts(fit)
    return sample_scripts(fit) if is_plain(fit) else general_scripts(fit)
