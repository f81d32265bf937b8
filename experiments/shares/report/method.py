"""The share-trading procedure, in words."""

from collections.abc import Mapping

from trialtree.analysis.report import apa
from trialtree.analysis.report.tables import Table
from trialtree.experiments.report.contingency import stimulus_table
from trialtree.experiments.shares.settings import OPTIONS, SharesSettings
from trialtree.experiments.texts import Texts

_SAMPLING = {
    "predetermined": "watched {} learning trials: the events of the table below, shuffled",
    "by_option": "picked the share on each of {} learning trials",
    "by_context": "picked the context on each of {} learning trials",
    "by_context_and_option": "picked first the context and then the share on each of {} learning "
    "trials",
}
_DRAWS = {
    "deck": "from a shuffled deck of the table’s events, reshuffled when it ran out",
    "independent": "independently, with the table’s probabilities",
}
_ESTIMATES = {
    "option_in_context": "each share in each context",
    "option": "each share",
    "context": "each context",
}


def procedure(settings: SharesSettings, texts: Texts) -> list[list[str]]:
    return [_market(settings, texts), _learning(settings), _display(settings), _decisions(settings)]


def _market(settings: SharesSettings, texts: Texts) -> list[str]:
    options, contexts = (
        " and ".join(f"“{texts.plain(one.label)}”" for one in pair)
        for pair in (settings.options, settings.contexts)
    )
    payoffs, both = settings.payoffs, settings.contexts_used == "both"
    first_context = texts.plain(settings.contexts[0].label)
    return [
        f"Participants traded two shares, {options}. A trade either gained {payoffs.gain:,} "
        f"points or lost {-payoffs.loss:,}.",
        f"There were two contexts, {contexts}."
        if both
        else f"Only context {settings.contexts_used} occurred.",
        f"Which share was X1{', and which context C1,' * both} was counterbalanced."
        if settings.counterbalance
        else f"The first share was X1 and “{first_context}” was C1 for everyone.",
    ]


def _learning(settings: SharesSettings) -> list[str]:
    learning = settings.learning
    hinted = next((x for x in OPTIONS if (x == settings.better_option) == _is_true(settings)), "")
    return [
        f"Participants were told beforehand that {hinted} was the better share, which was "
        f"{'true' if _is_true(settings) else 'false'}." * (learning.hint != "none"),
        f"Participants {_SAMPLING[learning.sampling].format(settings.learning_trials)}.",
        f"The rest of each event was drawn {_DRAWS[learning.draws]}." * bool(learning.picks),
        f"They could stop after {settings.stop_after} trials." * bool(settings.stop_after),
        f"The share was highlighted {learning.context_ms:,} ms after the context."
        * ("option" not in learning.picks),
    ]


def _display(settings: SharesSettings) -> list[str]:
    learning = settings.learning
    return [
        f"A trial’s outcome appeared {learning.option_ms:,} ms after its share, and the whole "
        f"event stayed for {learning.outcome_ms:,} ms, followed by a blank of "
        f"{learning.blank_ms:,} ms.",
        "Bars counted the earlier shares and outcomes in each context." * learning.bars,
        "Every learning trial paid, and the running total was shown."
        if learning.feedback == "partial"
        else "Learning trials did not pay.",
        "Those who never sampled one of the shares were excluded."
        * (learning.exclude_if_one_share_unsampled and "option" in learning.picks),
    ]


def _is_true(settings: SharesSettings) -> bool:
    return settings.learning.hint == "true_hint"


def _decisions(settings: SharesSettings) -> list[str]:
    forced, free = settings.decisions.forced, settings.decisions.free
    both = settings.contexts_used == "both"
    kinds = [f"{forced} forced decisions between the shares"] * bool(forced)
    kinds += [
        f"{free} free decisions, which could be skipped for {apa.whole(settings.payoffs.skip)} "
        "points"
    ] * bool(free)
    asked = [
        words if both else "each share"
        for item, words in _ESTIMATES.items()
        if getattr(settings.estimates, item) and (both or item == "option_in_context")
    ]
    return [
        f"Participants next made {' and then '.join(kinds)}. No outcome was shown"
        f"{', and each context occurred equally often' * both}." * bool(kinds),
        apa.rich(
            "They finally estimated the chance of a gain in percent for {}.", apa.series(asked)
        )
        if asked
        else "",
    ]


def event_table(designs: Mapping[str, SharesSettings]) -> Table:
    tables = {
        label: {
            context: (*one.table.events(context, "X1"), *one.table.events(context, "X2"))
            for context in one.context_roles
        }
        for label, one in designs.items()
    }
    return stimulus_table(tables, "Context", OPTIONS, ("Gains", "Losses"))
