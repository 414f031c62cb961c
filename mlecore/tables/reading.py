"""A file in, a table out."""

from typing import Any

import pandas as pd


def read_table(source: Any) -> pd.DataFrame:
    return pd.read_csv(source)
