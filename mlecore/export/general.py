"""Scripts for any built-in model: its likelihood written out, and a search for the maximum."""

from mlecore.export.bearings import bearings, profile_reaches
from mlecore.export.languages import PYTHON, Language, R
from mlecore.export.likelihood import Written
from mlecore.export.search import search
from mlecore.export.source import Scripts, script, with_imports
from mlecore.export.uncertainty import errors, intervals
from mlecore.inference.fit import Fit


def general_scripts(fit: Fit) -> Scripts:
    model = fit.built_in
    written, found = Written(model, fit.theta, fit.clusters), bearings(fit)
    reaches = profile_reaches(fit) if written.is_quick and not fit.is_robust else None

    def code(language: Language) -> str:
        ends = intervals(fit, reaches, language)
        return script(
            written.code(language),
            search(fit, found, written.designs, language),
            errors(fit, language),
            ends,
            _report(fit, bool(ends), language),
        )

    return Scripts(with_imports(code(PYTHON)), code(R), None if written.table.is_inline else written.table.frame)


def _report(fit: Fit, has_intervals: bool, language: Language) -> str:
    aic = f"{2 * fit.theta.size} - 2 * loglik"
    python = [
        'table = pd.DataFrame({"estimate": estimates, "se": se}, labels)',
        'table[["95% from", "to"]] = intervals' * has_intervals,
        f'print(table)\nprint("log-likelihood:", loglik, " AIC:", {aic})',
    ]
    ends = ", `95% from` = intervals[, 1], to = intervals[, 2]" * has_intervals
    r = ["names(estimates) <- labels", f"print(cbind(estimates, se{ends}))", f"print(c(loglik = loglik, AIC = {aic}))"]
    return "\n".join(filter(None, language.pick(python, r)))
