import pandas as pd
import pytest
import statsmodels.formula.api as smf

from mlecore.paths import SITE
from mlecore.tables import simulations
from mlecore.tables.datasets import DATASETS


def test_every_file_is_registered_and_credited():
    files = {path.stem for path in (SITE / "data").glob("*.csv")}
    readme = (SITE / "data" / "README.md").read_text(encoding="utf-8")
    assert files == set(DATASETS)
    assert all(f"| {key}.csv |" in readme for key in files)


@pytest.mark.parametrize("key", ["heights_weights", "seedlings"])
def test_simulations_come_from_their_recipes(key):
    pd.testing.assert_frame_equal(DATASETS[key].load(), getattr(simulations, key)())


def test_a_loaded_table_is_private():
    table = DATASETS["cars"].load()
    table.loc[0, "speed"] = -1
    assert DATASETS["cars"].load().loc[0, "speed"] == 4


def test_published_figures():
    assert DATASETS["horse_kicks"].load()["deaths"].value_counts().sort_index().tolist() == [109, 65, 22, 3, 1]
    assert DATASETS["michelson"].load()["speed"].mean() == pytest.approx(299_852.4, abs=1e-6)
    crabs = smf.poisson("satellites ~ width", DATASETS["crabs"].load()).fit(disp=0)
    assert crabs.params.tolist() == pytest.approx([-3.305, 0.164], abs=5e-4)
    shuttle = smf.logit("damaged ~ temperature", DATASETS["challenger"].load()).fit(disp=0)
    assert shuttle.params.tolist() == pytest.approx([15.043, -0.232], abs=5e-4)
