"""A link names a variant by its seed, so the numbers that a seed draws never change."""

import json
import zlib

import numpy as np
import pytest

from tests.practice.test_exercises import variants

# Checksums of the numbers in the first 40 variants, as released.
RELEASED = {
    "one_count": 2584829477,
    "one_value": 373305801,
    "rival": 4223681813,
    "ratio": 363335310,
    "one_peak": 597670469,
    "area": 3762927498,
    "three_counts": 1611341657,
    "three_values": 2929286458,
    "three_logs": 2696566604,
    "poisson_loglik": 3920002605,
    "poisson_score": 2029016020,
    "counts_peak": 4235628773,
    "more_data": 555139397,
    "trays": 81228387,
    "trays_grid": 2052090359,
    "trays_mean": 1237508873,
    "hundred": 1346686775,
    "hundred_rival": 2683834883,
    "hundred_winner": 88967013,
    "sigma_hat": 1806767628,
    "bell_peak": 3863473717,
    "line_loglik": 1846631793,
    "line_sigma": 1105907856,
    "line_peak": 1115532941,
    "wrong_sigma": 2533097103,
    "ridge": 836276064,
    "expected_count": 2947661590,
    "rate_ratio": 1183503456,
    "logistic": 3557046138,
    "glm_term": 88865639,
    "curve_peak": 3516560352,
    "steeper": 2546232348,
    "gradient_step": 2674607856,
    "newton_step": 3221298200,
    "step_size": 2833546058,
    "two_peaks": 3185987508,
    "standard_error": 3492851386,
    "wald": 1016335050,
    "lopsided": 1505710630,
    "lr_test": 3399779047,
    "aic": 1294543572,
}


@pytest.mark.parametrize("key", RELEASED)
def test_released_variants_keep_their_numbers(key):
    drawn = [{name: np.asarray(x, float).tolist() for name, x in numbers.items()} for numbers, _ in variants(key)]
    assert zlib.crc32(json.dumps(drawn).encode()) == RELEASED[key]
