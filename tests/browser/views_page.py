"""A page with the linked view of the families and kinds of fit that no lesson offers."""

import streamlit as st

from mlecore.charts.regression import pair_view
from mlecore.charts.samples import sample_view
from mlecore.families import EVERYDAY, FAMILIES
from mlecore.ui import view
from mlecore.ui.charts import show
from tests.charts.fits import fit_frame, regression_fit, sample_fit, sample_frame

RECORDED = [
    ("lognormal", "left"),
    ("normal", "everything"),
    ("weibull", "between"),
    ("cauchy", "right"),
    ("geometric", "truncated"),
    ("poisson", "weighted"),
    ("hurdle(gamma)", "plain"),
    ("zero_inflated(lognormal)", "right"),
    ("zero_inflated(poisson)", "plain"),
    ("mixture(normal, normal)", "plain"),
]
GROUPS = {
    "families": lambda: [sample_fit(name, "plain") for name in FAMILIES if name not in EVERYDAY],
    "recorded": lambda: [
        *(sample_fit(*case) for case in RECORDED),
        fit_frame("weibull", sample_frame("weibull", "right"), fixed={"shape": 2}),
        regression_fit("weibull", "everything"),
        regression_fit("binomial", "weighted", link="probit"),
    ],
    "still": lambda: [sample_fit("gamma", "right"), sample_fit("poisson", "right")],
}

if __name__ == "__main__":
    st.title("Views")
    fits = GROUPS[st.query_params["group"]]()
    view.begin("views")
    for index, fit in enumerate(fits):
        name = f"guess{index}"
        show(pair_view(fit, fit.regression.names, name) if fit.model.regression else sample_view(fit, name=name))
