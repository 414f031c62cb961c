"""The quickest solver that suits a model."""

from mlecore.models.base import Solver
from mlecore.models.least_squares import LeastSquares
from mlecore.models.model import Model
from mlecore.models.regression_solver import RegressionSolver
from mlecore.models.sample_solver import SampleSolver


def solver_for(model: Model) -> Solver:
    if not (linear := model.regression):
        return SampleSolver(model)
    return (LeastSquares if model.family.least_squares else RegressionSolver)(model, linear)
