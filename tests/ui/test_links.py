"""Links are what users store. A link in links.txt must open whole in every later release, so never edit or remove
one.
"""

from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest

from mlecore.ui.links import VERSION
from tests.pages.visitor import STEPS, Visitor

STORED = Path(__file__).with_name("links.txt").read_text(encoding="utf-8").split()
DEFAULTS = Path(__file__).with_name("links_1_defaults.txt").read_text(encoding="utf-8").splitlines()
"""Each line is a link, and all that it showed in the release that wrote version 1."""


def shared_by(visitor):
    return dict(parse_qsl(visitor.set("sharing", True).app.code[0].value.split("?")[1], keep_blank_values=True))


@pytest.mark.parametrize("link", STORED)
def test_a_stored_link_opens_whole(link):
    page, query = link.split("?")
    wanted = dict(parse_qsl(query, keep_blank_values=True))
    visitor = Visitor(page, **wanted)
    assert (visitor.errors, visitor.warnings) == ([], [])
    shared = shared_by(visitor)
    assert {key: shared.get(key) for key in wanted} == wanted | {"v": VERSION}


@pytest.mark.parametrize(("link", "then"), [line.split() for line in DEFAULTS])
def test_a_link_of_version_1_keeps_the_defaults_that_it_leaves_out(link, then):
    page, query = link.split("?")
    shared = shared_by(Visitor(page, **dict(parse_qsl(query))))
    for key, text in parse_qsl(then):
        if key == "guess":
            # Version 1 started σ with all the digits of its estimate.
            assert [*map(float, shared[key].split(","))] == pytest.approx([*map(float, text.split(","))], rel=3e-4)
        else:
            assert shared[key] == text
    assert shared.get("shown", "1") == "1"


def test_a_link_cut_short_anywhere_in_its_values_gets_a_note():
    link = shared_by(Visitor("normal_mle", data="typed", values="41, 70, 10, 55, 48, 62, 39, 51, 44"))
    query = urlencode(link, safe=",")
    start = query.index("values=")
    for end in range(start - 1, query.index("&", start), 4):
        visitor = Visitor("normal_mle", **dict(parse_qsl(query[:end])))
        assert "cut off" in visitor.warnings[0]
        assert visitor.widget("values").value == "41, 70, 10, 55, 48"


def test_what_other_sites_add_to_a_link_is_not_damage():
    assert not Visitor("normal_mle", data="galton", utm_source="mail", fbclid="x").warnings


@pytest.mark.parametrize(
    "damage",
    [
        {"n": "many"},
        {"n": "100001"},
        {"seed": "-1"},
        {"guess": "50"},
        {"guess": "50,-1"},
        {"guess": "nan,1"},
        {"v": "99", "step": "fit"},
        {"x": "1"},
    ],
)
def test_a_damaged_part_is_named_and_the_rest_is_kept(damage):
    visitor = Visitor("normal_mle", **{"data": "simulated", "true_mu": "7"} | damage)
    (warning,) = visitor.warnings
    assert warning.endswith(f"ignored: “{next(iter(damage))}”.")
    assert (visitor.widget("true_mu").value, len(visitor.charts)) == (7, 1)


def test_a_link_is_applied_once():
    visitor = Visitor("normal_mle", data="simulated", n=12).set("n", 20).set("seed", 3)
    assert visitor.widget("n").value == 20


def test_a_new_link_resets_what_it_does_not_mention():
    visitor = Visitor("normal_mle", data="simulated").set("n", 20)
    visitor.app.query_params["seed"] = "5"
    assert (visitor.run().widget("n").value, visitor.widget("seed").value) == (30, 5)


def test_values_too_long_for_a_link_get_a_sentence():
    visitor = Visitor("normal_mle", data="typed").set("values", " ".join(map(str, range(3000)))).set("sharing", True)
    assert "too long for a link" in visitor.errors[0]
    assert visitor.charts


def test_every_step_has_a_stored_link():
    stored = {(link.split("?")[0], dict(parse_qsl(link.split("?")[1]))["step"]) for link in STORED}
    assert {(page, step) for page, step in STEPS if step} <= stored


def test_a_stored_seed_still_gives_the_same_sample():
    # NumPy's first three standard normal draws from seed 1 are 0.34558419, 0.82161814 and 0.33043708.
    text = Visitor("normal_mle", data="simulated", n=3, seed=1, true_mu=0, true_sigma=1).text
    assert "Maximum 0.4992 0.2281" in text


@pytest.mark.parametrize("values", ["1 2\n3 5", "1; 2\n3; 5", "1, 2\n3, 5", "1\t2\n3\t5", "1 2; 3 5"])
def test_values_that_version_1_took_from_several_columns_still_open(values):
    assert "Read 4 values: 1; 2; 3; 5." in Visitor("normal_mle", v=1, data="typed", values=values).text
