import doctest
import re
from pathlib import Path

from mlecore.families import FAMILIES

PAGE = Path(__file__).parents[1] / "docs" / "library.md"


def test_the_examples_run_as_shown():
    outcome = doctest.testfile(str(PAGE), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert outcome.attempted > 10
    assert not outcome.failed


def test_every_family_is_listed():
    assert set(FAMILIES) <= set(re.findall(r"`(\w+)`", PAGE.read_text(encoding="utf-8")))
