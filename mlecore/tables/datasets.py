"""The data sets that come with the app. data/README.md gives their sources and licences."""

from dataclasses import dataclass, field
from functools import cache

import pandas as pd

from mlecore.paths import SITE
from mlecore.tables import simulations


@dataclass(frozen=True)
class Dataset:
    key: str
    title: str
    description: str
    credit: str
    truth: dict[str, float] | None = field(default=None, hash=False)

    def load(self) -> pd.DataFrame:
        """A copy that the caller may change."""
        return _read(self.key).copy()


@cache
def _read(key: str) -> pd.DataFrame:
    return pd.read_csv(SITE / "data" / f"{key}.csv")


_SIMULATED = "Simulated for Likelihood Lab"
_ALL = (
    Dataset(
        "normal_sample",
        "100 normal values",
        "100 values drawn from a normal distribution with mean 50 and standard deviation 10.",
        "Simulated in R with set.seed(0); rnorm(100, 50, 10)",
        {"mu": 50.0, "sigma": 10.0},
    ),
    Dataset(
        "horse_kicks",
        "Deaths by horse kick",
        "Soldiers killed by horse kicks in each of 10 Prussian army corps in each of 20 years, 1875 to 1894.",
        "Bortkiewicz (1898)",
    ),
    Dataset(
        "michelson",
        "Michelson's speed of light",
        "100 measurements of the speed of light in air, in km/s, made in 1879.",
        "Michelson (1882)",
    ),
    Dataset(
        "galton",
        "Galton's heights",
        "Heights in inches of 928 adult children and the average of their parents, with women's scaled by 1.08.",
        "Galton (1886)",
    ),
    Dataset(
        "heights_weights",
        "1,000 heights and weights",
        "Weights in pounds and heights in inches of 1,000 simulated people.",
        _SIMULATED,
        simulations.HEIGHTS_WEIGHTS,
    ),
    Dataset(
        "cars",
        "Stopping distances",
        "Speed in miles per hour and stopping distance in feet of 50 cars in the 1920s.",
        "Ezekiel (1930)",
    ),
    Dataset(
        "discoveries",
        "Great discoveries",
        "The number of great inventions and scientific discoveries in each year from 1860 to 1959.",
        "The World Almanac and Book of Facts (1975)",
    ),
    Dataset(
        "newcomb",
        "Newcomb's passage times of light",
        "66 timings of light over a fixed path in 1882, in nanoseconds above 24,800, two of them far too low.",
        "Newcomb, as given by Stigler (1977)",
    ),
    Dataset(
        "rivers",
        "Lengths of rivers",
        "Lengths in miles of 141 major rivers of North America.",
        "The World Almanac and Book of Facts (1975)",
    ),
    Dataset(
        "aircondit",
        "Air-conditioning failures",
        "12 intervals, in hours, between failures of the air conditioning in one Boeing 720.",
        "Proschan (1963)",
    ),
    Dataset(
        "swiss",
        "Swiss farm work",
        "The proportion of men who worked in agriculture in 47 French-speaking Swiss provinces, around 1888.",
        "Mosteller and Tukey (1977)",
    ),
    Dataset(
        "challenger",
        "Space shuttle O-rings",
        "Launch temperature in °F and whether any O-ring was damaged, on 23 shuttle flights before Challenger's last.",
        "Dalal, Fowlkes and Hoadley (1989)",
    ),
    Dataset(
        "beetles",
        "Bliss's beetles",
        "Flour beetles killed, out of those exposed, at 8 doses of carbon disulphide (log₁₀ of mg per litre).",
        "Bliss (1935)",
    ),
    Dataset(
        "seedlings",
        "Seedlings in 40 plots",
        "Seedlings counted in 40 simulated plots, with soil nitrate in mg/kg, moisture in per cent, and shade.",
        _SIMULATED,
        simulations.SEEDLINGS,
    ),
    Dataset(
        "crabs",
        "Horseshoe crabs",
        "Satellite males around each of 173 nesting female horseshoe crabs, with her width in cm and weight in kg.",
        "Brockmann (1996), as given by Agresti",
    ),
    Dataset(
        "quine",
        "Days absent from school",
        "Days absent in one school year for 146 children in Walgett, New South Wales.",
        "Quine, as given by Aitkin (1978)",
    ),
    Dataset(
        "warpbreaks",
        "Breaks in yarn",
        "Breaks in a fixed length of yarn on 54 looms, for two wools at low, medium and high tension.",
        "Tippett (1950)",
    ),
    Dataset(
        "insurance",
        "Car insurance claims",
        "Claims and policy holders in the third quarter of 1973, in 64 groups by district, engine size and age.",
        "Baxter, Coutts and Ross (1980)",
    ),
    Dataset(
        "trees",
        "Black cherry trees",
        "Timber volume in cubic feet, girth (a diameter) in inches and height in feet of 31 felled cherry trees.",
        "Ryan, Joiner and Ryan (1976)",
    ),
    Dataset(
        "birthwt",
        "Low birth weight",
        "Whether each of 189 babies weighed under 2.5 kg, with the mother's age, weight in pounds and risk factors.",
        "Hosmer and Lemeshow (1989)",
    ),
)
DATASETS = {dataset.key: dataset for dataset in _ALL}
