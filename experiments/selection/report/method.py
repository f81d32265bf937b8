"""The selection task's procedure, in words."""

from trialtree.analysis.report import apa
from trialtree.experiments.selection.settings import Cards, SelectionSettings
from trialtree.experiments.texts import Texts

_RATINGS = {
    "probability": "how many cards there were of each kind",
    "certainty": "how certain the rule was",
    "converse": "that its converse need not hold",
}
_ESTIMATES = {
    "prob_p": "*P*(*p*)",
    "prob_q": "*P*(*q*)",
    "prob_rule": "*P*(rule)",
    "prob_p_given_q": "*v* = *P*(*p* | rule, *q*)",
}


def procedure(settings: SelectionSettings, texts: Texts) -> list[list[str]]:
    rated = [words for item, words in _RATINGS.items() if getattr(settings.ratings, item)]
    asked = [
        apa.rich(sign) for item, sign in _ESTIMATES.items() if getattr(settings.estimates, item)
    ]
    estimated = apa.rich("estimated {} in percent.", apa.series(asked)) if asked else ""
    is_first = settings.estimates.when == "before"
    order = "an order drawn for each participant" if settings.shuffle_cards else "a fixed order"
    rule, deck, explication = map(
        texts.plain, (settings.rule, settings.probabilities, settings.explication)
    )
    task = [
        apa.rich(
            "Participants read a story with a rule of the form “if *p*, then *q*”, and marked "
            "which of four cards, laid out in {}, must be turned over to test it.",
            order,
        ),
        apa.rich("The rule was “{}” The cards were {}.", rule, _cards(settings.cards, texts)),
        f"The story said of the deck: “{deck}”" * bool(deck),
        f"The rule was followed by: “{explication}”" * bool(explication),
    ]
    seen_before = "Participants finally said whether they had seen the task before" + (
        "; those who had were excluded." if settings.exclude_if_seen_before else "."
    )
    judgements = [
        "Before selecting, participants " + estimated if estimated and is_first else "",
        "After selecting, participants ranked the cards in the order in which they would turn "
        "them over, with ties allowed." * bool(settings.ranking_prompt),
        apa.rich(
            "{} rated from 1 to 5 how far they had considered {}.",
            "They" if settings.ranking_prompt else "After selecting, participants",
            apa.series(rated),
        )
        if rated
        else "",
        "They then " + estimated if estimated and not is_first else "",
        apa.rich(
            "The original task followed, with the cards {}.", _cards(settings.original.cards, texts)
        )
        if settings.original.story
        else "",
        seen_before * bool(settings.seen_before_prompt),
    ]
    return [task, judgements]


def _cards(cards: Cards, texts: Texts) -> str:
    roles = ("*p*", "not-*p*", "*q*", "not-*q*")
    return apa.series(
        apa.rich(f"“{{}}” ({role})", texts.plain(card.label))
        for role, (_, card) in zip(roles, cards, strict=True)
    )
