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


def test_the_readmes_example_runs_as_shown():
    assert doctest.testfile(str(DOCS.parent / "README.md"), module_relative=False, encoding="utf-8") == (0, 3)


def test_every_link_between_the_docs_leads_somewhere():
    pages = [DOCS.parent / "README.md", *DOCS.glob("*.md")]
    links = [page.parent / to for page in pages for to in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []


def test_every_family_is_listed():
    assert set(FAMILIES) <= set(re.findall(r"`(\w+)`", (DOCS / "library.md").read_text(encoding="utf-8")))
