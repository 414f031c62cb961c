import doctest
import re
from pathlib import Path

import pytest

import mlecore
from mlecore.export import scripts
from mlecore.families import FAMILIES
from mlecore.inference.least_squares import least_squares
from mlecore.inference.ranking import rank

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.parametrize(
    ("page", "flags"),
    [
        ("library.md", doctest.ELLIPSIS),
        ("own-likelihood.md", 0),
        ("uncertainty.md", 0),
        ("incomplete.md", 0),
        ("asking.md", 0),
        ("typed-models.md", 0),
    ],
)
def test_the_examples_run_as_shown(page, flags):
    outcome = doctest.testfile(str(DOCS / page), module_relative=False, optionflags=flags, encoding="utf-8")
    assert outcome.attempted > 10
    assert not outcome.failed


def test_the_example_of_a_check_runs_as_shown():
    outcome = doctest.testfile(str(DOCS / "checking.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


def test_the_readmes_example_runs_as_shown():
    assert doctest.testfile(str(DOCS.parent / "README.md"), module_relative=False, encoding="utf-8") == (0, 3)


CALLS = [getattr(mlecore, name) for name in mlecore.__all__ if not name.endswith("Error")]
CALLS += [getattr(mlecore.Fit, name) for name in ("confint", "refit", "derive", "predict", "robust", "plot", "summary")]


@pytest.mark.parametrize("call", [*CALLS, least_squares, rank, scripts], ids=lambda call: call.__qualname__)
def test_each_public_call_has_an_example_that_runs(call):
    names = {"mlecore": mlecore, call.__name__: call}
    example = doctest.DocTestParser().get_doctest(call.__doc__, names, call.__name__, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted
    assert not outcome.failed


def test_every_link_between_the_docs_leads_somewhere():
    pages = [DOCS.parent / "README.md", *DOCS.glob("*.md")]
    links = [page.parent / to for page in pages for to in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []


def test_every_family_is_listed():
    assert set(FAMILIES) <= set(re.findall(r"`(\w+)`", (DOCS / "library.md").read_text(encoding="utf-8")))
