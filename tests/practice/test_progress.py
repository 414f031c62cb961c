from mlecore.lessons import progress
from mlecore.lessons.exercises import EXERCISES

# Learners have these in their bookmarks. Add to the list; never change it.
RELEASED = (
    "aic.area.bell_peak.counts_peak.curve_peak.expected_count.glm_term.gradient_step.hundred.hundred_rival."
    "hundred_winner.line_loglik.line_peak.line_sigma.logistic.lopsided.lr_test.more_data.newton_step.normal_loglik."
    "normal_score.normal_solve.one_count.one_peak.one_value.poisson_loglik.poisson_score.rate_ratio.ratio.ridge.rival."
    "sigma_hat.standard_error.steeper.step_size.three_counts.three_logs.three_values.trays.trays_grid.trays_mean."
    "two_peaks.wald.wrong_sigma"
)


def test_released_ids_still_read_and_write_the_same():
    solved, damaged = progress.read(RELEASED)
    assert (solved, damaged) == (set(EXERCISES), False)
    assert progress.write(solved) == RELEASED


def test_damage_loses_only_what_it_touches():
    assert progress.read("ratio.aic.aic..") == ({"aic", "ratio"}, False)
    assert progress.read("") == (set(), False)
    assert progress.read("aic.<b>.7.one_cou") == ({"aic"}, True)
