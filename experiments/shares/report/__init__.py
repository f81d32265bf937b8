"""The share-trading report: the analyses of Bott and Meiser (2020)."""

from functools import partial

from trialtree.analysis.report import apa
from trialtree.analysis.report.parts import Section
from trialtree.experiments.report import Contents, ReportedStudy
from trialtree.experiments.report.contingency import REFERENCE, contingency_models
from trialtree.experiments.report.method import comparability
from trialtree.experiments.shares import published
from trialtree.experiments.shares.report import descriptives, inference
from trialtree.experiments.shares.report.method import event_table, procedure
from trialtree.experiments.shares.settings import SharesSettings

_REFERENCE = apa.rich(
    "Bott, F. M., & Meiser, T. (2020). Pseudocontingency inference and choice: The role of "
    "information sampling. *Journal of Experimental Psychology: Learning, Memory, and Cognition*. "
    "https://doi.org/10.1037/xlm0000840"
)


def contents(study: ReportedStudy[SharesSettings]) -> Contents:
    # The paper does not say how sampled events were drawn.
    match = study.match(published.EXPERIMENTS, ["learning.draws"], ["options", "contexts"])
    market, designs = descriptives.Market(study, match), study.analysed.values()
    samples = any(one.learning.picks for one in designs)
    decides = any(one.decisions.forced or one.decisions.free for one in designs)
    skips = any(one.decisions.free for one in designs)
    estimates = any(prompt for one in designs for _, prompt in one.estimates)
    wanted = [
        (samples, Section("Sampling", partial(descriptives.sampling, market))),
        (decides, Section("Decisions", partial(descriptives.decisions, market))),
        (samples or decides, Section("Mixed models", partial(inference.mixed_models, market), 3)),
        (estimates, Section("Probability estimates", partial(descriptives.estimates, market))),
        (
            skips or estimates,
            Section(
                f"Tests of the {'skips and ' * skips}estimates", partial(inference.anovas, market)
            ),
        ),
        (
            any(one.estimates.option_in_context for one in designs),
            Section("Contingency models", partial(contingency_models, study, "Context", "share")),
        ),
    ]
    experiment = f"{published.SOURCE}, Experiment {market.experiment}"
    return Contents(
        procedure,
        [event_table(study.designs), comparability(match, experiment)],
        [section for applies, section in wanted if applies],
        [_REFERENCE, REFERENCE],
    )
