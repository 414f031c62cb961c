"""Models that a user writes in one line, such as `rate ~ normal(mu = top * conc / (half + conc))`."""
