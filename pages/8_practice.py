"""Every exercise, lesson by lesson."""

from functools import partial

from mlecore.lessons.exercises import BY_LESSON
from mlecore.ui import exercises, memory
from mlecore.ui.display import say
from mlecore.ui.lesson import Lesson
from mlecore.ui.syllabus import PAGES

lesson = Lesson("practice")


def practise(key: str) -> None:
    solved = sum(exercise.id in memory.current().solved for exercise in BY_LESSON[key])
    say(
        f"You have solved {solved} of this lesson’s {len(BY_LESSON[key])} exercises. Three significant digits will do, "
        "or type the arithmetic itself. This browser keeps your progress."
    )
    exercises.choose(BY_LESSON[key], key)


for key in BY_LESSON:
    lesson.step(key, PAGES[key].title)(partial(practise, key))
lesson.run()
