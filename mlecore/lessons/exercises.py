"""Every lesson's exercises, in order."""

from importlib import import_module

from mlecore.practice.exercise import Exercise

_SHEETS = {
    "single_value": ["exercises"],
    "many_observations": ["exercises", "binomial_exercises"],
    "normal_mle": ["sample_exercises", "exercises"],
    "linear_regression": ["exercises"],
    "glm": ["exercises"],
    "uncertainty": ["exercises"],
    "optimizers": ["exercises"],
}
BY_LESSON: dict[str, list[Exercise]] = {
    lesson: [exercise for name in sheets for exercise in import_module(f"mlecore.lessons.{lesson}.{name}").sheet]
    for lesson, sheets in _SHEETS.items()
}
EXERCISES = {exercise.id: exercise for exercises in BY_LESSON.values() for exercise in exercises}
