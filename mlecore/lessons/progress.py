"""The stored form of a learner's progress: the ids of the solved exercises, joined by full stops."""

from collections.abc import Collection

from mlecore.lessons.exercises import EXERCISES


def write(solved: Collection[str]) -> str:
    return ".".join(sorted(solved))


def read(text: str) -> tuple[frozenset[str], bool]:
    """The ids in `text` that name exercises, and whether it held anything else."""
    named = frozenset(filter(None, text.split(".")))
    known = named.intersection(EXERCISES)
    return known, known != named
