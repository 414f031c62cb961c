"""Python and R scripts that reproduce a fit without mlecore, and CSV files that are safe to open."""

from mlecore.export.regression import regression_scripts
from mlecore.export.sample import loglik_scripts, sample_scripts
from mlecore.export.source import DATA_FILE, Scripts
from mlecore.export.spreadsheet import csv_bytes, for_spreadsheet
from mlecore.inference.fit import Fit
from mlecore.models import RegressionModel, SampleModel

__all__ = ["DATA_FILE", "Scripts", "csv_bytes", "for_spreadsheet", "loglik_scripts", "scripts"]


def scripts(fit: Fit) -> Scripts:
    """Scripts for a sample or a regression. They leave their figures in `estimates`, `se`, `loglik` and `intervals`."""
    if isinstance(fit.model, RegressionModel):
        return regression_scripts(fit, fit.model)
    if isinstance(fit.model, SampleModel):
        return sample_scripts(fit, fit.model)
    raise TypeError("Only fits from mlecore.fit and mlecore.regress can be written as scripts.")
