"""Sample, regression and user-written likelihoods behind one interface."""

from mlecore.models.base import Maximum, Model
from mlecore.models.regression import RegressionModel
from mlecore.models.responses import REGRESSIONS, Response
from mlecore.models.sample import SampleModel

__all__ = ["REGRESSIONS", "Maximum", "Model", "RegressionModel", "Response", "SampleModel"]
