"""Exercises that compute their own answers and recognise the usual mistakes. docs/practice.md describes them."""

from mlecore.practice.exercise import Exercise
from mlecore.practice.sheets import (
    binomial_lab,
    glm,
    hundred_values,
    linear_regression,
    many_observations,
    normal_mle,
    optimizers,
    single_value,
    uncertainty,
)

BY_LESSON: dict[str, list[Exercise]] = {
    "single_value": single_value.sheet,
    "many_observations": many_observations.sheet + binomial_lab.sheet,
    "normal_mle": hundred_values.sheet + normal_mle.sheet,
    "linear_regression": linear_regression.sheet,
    "glm": glm.sheet,
    "uncertainty": uncertainty.sheet,
    "optimizers": optimizers.sheet,
}

EXERCISES = {exercise.id: exercise for exercises in BY_LESSON.values() for exercise in exercises}
