"""The source-memory report: the analyses of Bott, Heck and Meiser (2020)."""

from collections.abc import Iterator
from functools import partial

from trialtree.analysis.report import apa
from trialtree.analysis.report.parts import Part, Section
from trialtree.analysis.results import Progress
from trialtree.experiments.report import Contents, ReportedStudy
from trialtree.experiments.report.contingency import REFERENCE, contingency_models
from trialtree.experiments.report.method import comparability
from trialtree.experiments.source_memory import published
from trialtree.experiments.source_memory.report import aggregate, hierarchical, ratings, validation
from trialtree.experiments.source_memory.report.method import event_table, procedure
from trialtree.experiments.source_memory.report.sample import Sample
from trialtree.experiments.source_memory.settings import SourceMemorySettings

_OPEN_SETTINGS = ("shuffle_sources", "test.blank_ms")
_MATERIALS = ("pool", "names", "labels")
_REFERENCES = [
    "Bott, F. M., Heck, D. W., & Meiser, T. (2020). Parameter validation in hierarchical MPT "
    "models by functional dissociation with continuous covariates: An application to contingency "
    "inference. *Journal of Mathematical Psychology*.",
    "Bayen, U. J., Murnane, K., & Erdfelder, E. (1996). Source discrimination, item detection, and "
    "multinomial models of source monitoring. *Journal of Experimental Psychology: Learning, "
    "Memory, and Cognition*, *22*(1), 197–215. https://doi.org/10.1037/0278-7393.22.1.197",
    "Heck, D. W., Arnold, N. R., & Arnold, D. (2018). TreeBUGS: An R package for hierarchical "
    "multinomial-processing-tree modeling. *Behavior Research Methods*, *50*(1), 264–284. "
    "https://doi.org/10.3758/s13428-017-0869-7",
    "Klauer, K. C. (2010). Hierarchical multinomial processing tree models: A latent-trait "
    "approach. *Psychometrika*, *75*(1), 70–98. https://doi.org/10.1007/s11336-009-9141-0",
    "Meiser, T., & Bröder, A. (2002). Memory for multidimensional source information. *Journal of "
    "Experimental Psychology: Learning, Memory, and Cognition*, *28*(1), 116–137. "
    "https://doi.org/10.1037/0278-7393.28.1.116",
    "Rouder, J. N., Morey, R. D., Speckman, P. L., & Province, J. M. (2012). Default Bayes factors "
    "for ANOVA designs. *Journal of Mathematical Psychology*, *56*, 356–374. "
    "https://doi.org/10.1016/j.jmp.2012.08.001",
]


def contents(study: ReportedStudy[SourceMemorySettings]) -> Contents:
    # Other traits are other materials, but no traits at all leave out a phase before the test.
    rates = all(one.ratings.traits for one in (study.analysed or study.designs).values())
    match = study.match(
        [published.PRESET], _OPEN_SETTINGS, [*_MATERIALS, *["ratings.traits"] * rates]
    )
    # Conditions with other sources or another scale have no model and no score in common.
    kinds: dict[tuple[bool, int], dict[str, SourceMemorySettings]] = {}
    for label, one in study.analysed.items():
        kinds.setdefault((one.table.has_towns, one.ratings.highest), {})[label] = one
    samples = [Sample(study, designs, match.is_whole) for designs in kinds.values()]
    if len(samples) == 1:
        results = _sections(samples[0])
    else:
        results = [
            Section(f"Only {', '.join(sample.designs)}", partial(_apart, sample), 50)
            for sample in samples
        ]
    if any(one.frequencies.prompt for one in study.analysed.values()):
        context = "Town" if any(towns for towns, _ in kinds) else ""
        parts = partial(contingency_models, study, context, "group")
        results.append(Section("Contingency models", parts))
    return Contents(
        procedure,
        [event_table(study.designs), comparability(match, published.SOURCE, singly=False)],
        results,
        [REFERENCE, *map(apa.rich, _REFERENCES)],
    )


def _apart(sample: Sample, progress: Progress) -> Iterator[Part]:
    yield "The other conditions have other sources or another rating scale, and are analysed apart."
    yield from _sections(sample)


def _sections(sample: Sample) -> list[Section]:
    options = sample.study.options
    seconds = {"full": 40, "short": 8, "skip": 1}[options.hierarchical]
    sections = [
        Section(measure, partial(ratings.judgements, sample, measure))
        for measure in ratings.measures_of(sample)
    ]
    sections += [
        Section("Memory test", partial(aggregate.responses, sample)),
        Section("Aggregate MPT model", partial(aggregate.fits, sample), 3),
        Section("Hierarchical MPT model", partial(hierarchical.latent_trait, sample), seconds),
        Section("Distinctiveness", partial(aggregate.distinctiveness, sample), 2),
    ]
    if options.validation:
        sections.append(Section("Validation", partial(validation.slopes, sample), 8 * seconds))
    return sections
