"""The quickest solver that suits a model."""

from mlecore.families.typed import Typed
from mlecore.models.base import Solver
from mlecore.models.general_solver import GeneralSolver
from mlecore.models.least_squares import LeastSquares, WeightedLeastSquares
from mlecore.models.model import Model
from mlecore.models.regression_solver import RegressionSolver
from mlecore.models.sample_solver import SampleSolver
from mlecore.models.typed.solver import TypedSolver


def solver_for(model: Model) -> Solver:
    linear, family = model.regression, model.family
    if isinstance(family, Typed):
        return TypedSolver(model)
    if linear and model.is_glm:
        return (LeastSquares if family.least_squares else RegressionSolver)(model, linear)
    if not linear and model.is_usual and (family.guarded or family.closed_form):
        return SampleSolver(model)
    return WeightedLeastSquares(model) if model.least_squares else GeneralSolver(model)
