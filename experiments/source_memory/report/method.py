"""The source-memory procedure, in words."""

from collections import Counter
from collections.abc import Mapping

from trialtree.analysis.report.tables import Table
from trialtree.experiments.report.contingency import stimulus_table
from trialtree.experiments.source_memory.settings import SourceMemorySettings
from trialtree.experiments.texts import Texts

_SHIPPED_POOL = SourceMemorySettings.model_fields["pool"].default


def procedure(settings: SourceMemorySettings, texts: Texts) -> list[list[str]]:
    table, learning, test = settings.table, settings.learning, settings.test
    traits = Counter(trait.valence for trait in settings.ratings.traits)
    source = "each group in each town" if table.has_towns else "each group"
    pool = (
        "trialtree’s own, whose valences are model-labelled and not normed"
        if settings.pool == _SHIPPED_POOL
        else "the study’s own"
    )
    impression = [
        f"Participants read {table.statements} statements in random order, each about a named "
        f"member of one of two groups{' in one of two towns' * table.has_towns} and a desirable "
        "or undesirable behaviour (see the table below).",
        f"Each statement was shown for {learning.statement_ms:,} ms, followed by a blank of "
        f"{learning.blank_ms:,} ms.",
        f"The behaviours were drawn for each participant from a pool of {len(settings.pool)}, "
        f"{pool}.",
        f"Participants were told beforehand, and shown while learning, that Group A made up "
        f"{table.percent_in_group_a('X')}% of Town X and {table.percent_in_group_a('Y')}% of "
        "Town Y."
        if learning.base_rates
        else "",
    ]
    estimated = (
        f"They were finally told the number of statements about {source}, and estimated how "
        "many had been undesirable."
        if "{statements}" in settings.frequencies.prompt
        else f"They finally estimated how many statements about {source} had been undesirable."
    )
    judgements = [
        f"Participants then rated {source} on {traits['desirable']} desirable and "
        f"{traits['undesirable']} undesirable traits, from 0 to {settings.ratings.highest}."
        * bool(traits),
        f"The memory test mixed the {table.statements} behaviours with "
        f"{test.desirable_distractors} new desirable and {test.undesirable_distractors} new "
        "undesirable ones. Participants called each old or new and, if old, named "
        f"{'its town and then ' * table.has_towns}its group.",
        estimated * bool(settings.frequencies.prompt),
    ]
    return [impression, judgements]


def event_table(designs: Mapping[str, SourceMemorySettings]) -> Table:
    tables = {
        label: {town.removeprefix("none"): cells for town, cells in one.table.by_town().items()}
        for label, one in designs.items()
    }
    return stimulus_table(tables, "Town", ("Group A", "Group B"), ("Desirable", "Undesirable"))
