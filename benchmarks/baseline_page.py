"""The plain way to build the normal lesson, for comparison: two sliders and a heat map, redrawn by the server."""

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st
from scipy import stats

y = np.random.default_rng(0).normal(50, 10, 100)

st.title("Baseline")
mu = st.slider("mu", 40.0, 60.0, 47.0, 0.1)
sigma = st.slider("sigma", 5.0, 20.0, 12.0, 0.1)

mus, sigmas = np.meshgrid(np.linspace(40, 60, 101)[:-1], np.linspace(5, 20, 101)[:-1])
loglik = stats.norm.logpdf(y, mus[..., None], sigmas[..., None]).sum(axis=-1)
grid = pd.DataFrame({"mu": mus.ravel(), "sigma": sigmas.ravel(), "loglik": loglik.ravel()})
heat_map = (
    alt.Chart(grid.assign(mu_end=grid["mu"] + 0.2, sigma_end=grid["sigma"] + 0.15))
    .mark_rect()
    .encode(x="mu", x2="mu_end", y="sigma", y2="sigma_end", color="loglik")
)
guess = alt.Chart(pd.DataFrame({"mu": [mu], "sigma": [sigma]})).mark_point(color="red").encode(x="mu", y="sigma")
st.altair_chart(heat_map + guess, width="stretch")
st.write(f"Log-likelihood {stats.norm.logpdf(y, mu, sigma).sum():.3f}")
