import doctest
import re
from pathlib import Path

import pytest

from mlecore.families import FAMILIES

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize(
    ("page", "flags"), [("library.md", doctest.ELLIPSIS), ("own-likelihood.md", 0), ("uncertainty.md", 0)]
)
def test_the_examples_run_as_shown(page, flags):
    outcome = doctest.testfile(str(DOCS / page), module_relative=False, optionflags=flags, encoding="utf-8")
    assert outcome.attempted > 10
    assert not outcome.failed


def test_every_family_is_listed():
    assert set(FAMILIES) <= set(re.findall(r"`(\w+)`", (DOCS / "library.md").read_text(encoding="utf-8")))
