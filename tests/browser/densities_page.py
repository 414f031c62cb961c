"""A page on which the browser evaluates every family's log-density, at seeded points and at the edges."""

import numpy as np
import streamlit as st

from mlecore.charts import text
from mlecore.charts.canvas import Canvas
from mlecore.charts.panel import Axis
from mlecore.families import FAMILIES
from mlecore.ui import view
from mlecore.ui.charts import show


def cases(family, count=60):
    rng = np.random.default_rng(0)
    y = family.out_of(10).sample(rng, count, *(p.example for p in family.parameters))
    y[-6:] = [-1, 0, 0.5, 1, 11, 4000]
    columns = [y]
    for parameter in family.parameters:
        domain = parameter.domain
        values = domain.from_free(domain.to_free(parameter.example) + 2 * rng.standard_normal(count))
        ends = [end for end in (domain.lower, domain.upper) if domain.contains(end)]
        values[: 5 * len(ends)] = np.repeat(ends, 5)
        columns.append(values)
    return columns


CASES = {name: cases(family) for name, family in FAMILIES.items()}

if __name__ == "__main__":
    st.title("Densities")
    view.begin("densities")
    for name, columns in CASES.items():
        canvas = Canvas(name)
        canvas.panel(Axis(None, 0, 1), Axis(None, 0, 1), height=10)
        sent = canvas.table(**{f"column{index}": column for index, column in enumerate(columns)})
        canvas.label(0, 0, text.join(FAMILIES[name].out_of(canvas.value(10)).logpdf(*sent)), "computed")
        show(canvas.figure(name))
