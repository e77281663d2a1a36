"""A study's data sets: their sizes, the repeats that run on them, and their variants in a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil, prod, sqrt
from typing import NamedTuple

from rrlearn.data.builtin.catalog import NamedColumns, catalog
from rrlearn.data.dataset import Folding, Imbalance, Noise, Sample
from rrlearn.data.reader.notes import TableSummary
from rrlearn.data.reader.options import TableOptions
from rrlearn.data.table import MAX_NARROW_CATEGORIES, MAX_SHORT_TEXT
from rrlearn.methods.encoding import MAX_DENSE
from rrlearn.methods.learners.base import Width
from rrlearn.methods.learners.words import MAX_WORDS
from rrlearn.methods.names import MethodId
from rrlearn.methods.terms import MAX_TERMS
from rrlearn.study.description import Origin, StudyDescription, UserTable
from rrlearn.study.names import BY_GROUP, CROSS_VALIDATION, FACTORS, HOLD_OUT, DatasetId, Variant
from rrlearn.study.request import Request
from rrlearn.study.schema import Study, StudyTable, Sweep
from rrlearn.support.errors import unknown
from rrlearn.support.fingerprint import derive_seed

# The terms that a character of text gives.
WORDS_A_CHARACTER = 0.3  # with pairs of words
NGRAMS_A_CHARACTER = 1.6
VOCABULARY_GROWTH = 15  # by Heaps' law, the terms are this many times the root of their uses

PROCESS_MB = 500  # Python, with the libraries
IN_TIME = 0.9  # the training rows of a fold in time, on average, beside those of a random one
MIN_TESTED_UNITS = 200  # rows or groups
SEARCH_SECONDS = 2.0  # for a table's split, most of which is to import scikit-learn


def estimate_width(
    n_numeric: int, categories: Sequence[int], lengths: Sequence[float], rows: int
) -> Width:
    """Estimate a table's width for the learners, on this many training rows.

    It takes the number of each column's categories, and the mean length of each column's texts.
    """
    plain = n_numeric + len(categories)
    features = n_numeric + sum(categories)
    if not lengths and max(categories, default=0) <= MAX_NARROW_CATEGORIES:
        return Width(plain, features, filled=features, dense=features, plain=plain)

    terms_a_row = [WORDS_A_CHARACTER * length for length in lengths]
    terms_a_row += [NGRAMS_A_CHARACTER * length for length in lengths if length <= MAX_SHORT_TEXT]
    vocabularies = [
        min(round(VOCABULARY_GROWTH * sqrt(rows * terms)), MAX_TERMS) for terms in terms_a_row
    ]
    return Width(
        columns=plain + MAX_WORDS * len(lengths),
        features=features + sum(vocabularies),
        filled=plain + round(sum(terms_a_row)),
        dense=n_numeric + sum(min(size, MAX_DENSE) for size in [*categories, *vocabularies]),
        plain=plain,
    )


class Size(NamedTuple):
    """The size of a data set. A job loads all `rows`, also if it trains on a sample."""

    rows: int
    used_rows: int  # those of the sample, or else all
    train_rows: int  # of one fold
    columns: int
    classes: int
    width: Width
    balance: float = 1.0  # the classes' perplexity, as a share of their number
    tested_rows: int = 0  # that the folds test between them, roughly; 0 means all

    @property
    def scored_rows(self) -> int:
        """The test rows of all folds."""
        return min(self.tested_rows or self.used_rows, self.used_rows)

    @property
    def mem_mb(self) -> float:
        """The memory of a process with a few copies of the table, and all rows' probabilities."""
        return (
            PROCESS_MB
            + (40 * self.rows * self.columns + 24 * self.scored_rows * self.classes) / 2**20
        )

    @property
    def seconds_to_read(self) -> float:
        """An estimate of the time to parse it."""
        return 0.2 + self.columns * (2e-4 + 2e-7 * self.rows)

    @property
    def seconds_to_load(self) -> float:
        """An estimate of the time for a job to load it, once it is prepared."""
        return self.columns * (2e-5 + 5e-8 * self.rows)

    @property
    def test_rows(self) -> int:
        """The test rows of one fold."""
        return self.used_rows - self.train_rows

    def training_on(self, rows: int) -> "Size":
        """Give the size of a fit on so many rows, which tests on none."""
        return self._replace(used_rows=rows, train_rows=rows)

    def sampled(self, rows: int) -> "Size":
        """Give the size with a sample of so many rows in use."""
        return self._replace(used_rows=rows, train_rows=self.train_rows * rows // self.used_rows)


class Repeat(NamedTuple):
    """One division of a data set into folds, which all methods share."""

    case: int
    number: int
    folding: Folding
    seed: int  # of the learners

    def origin(self, method: MethodId) -> Origin:
        """Give the origin of a method's predictions on these folds."""
        return Origin(method, self.number, self.case, self.folding.validates)


@dataclass(frozen=True, eq=False)
class Source:
    """A data set under one protocol, before it is prepared."""

    id: DatasetId
    size: Size
    sample: Sample | None = None  # the rows that the study uses, if not all
    # Of a user's own table.
    options: TableOptions | None = None
    summary: TableSummary | None = None
    user_table: UserTable | None = None

    def sampled(self, rows: int, seed: int) -> "Source":
        """Use at most so many rows, where 0 means all."""
        if not 0 < rows < self.size.used_rows:
            return self
        sample = Sample(rows, derive_seed(seed, "sample", self.id.name))
        return replace(self, size=self.size.sampled(rows), sample=sample)

    def testing(self, rows: int) -> "Source":
        """Test only so many folds that they hold about so many rows, where 0 means all."""
        rows = rows if rows < self.size.used_rows else 0
        return replace(self, size=self.size._replace(tested_rows=rows))

    @property
    def seconds_to_prepare(self) -> float:
        """An estimate of the time to parse it. For a user's table, that may include a search."""
        options = self.options
        if options is None:
            return self.size.seconds_to_read
        searches = options.split == "auto" and not (options.group or options.time or options.test)
        return 2 * self.size.seconds_to_read + SEARCH_SECONDS * searches

    def size_on(self, repeat: Repeat) -> Size:
        """Give the size as the folds of a repeat have it."""
        size = self.size
        if not self._n_units[repeat.case]:
            return size.sampled(ceil(IN_TIME * size.used_rows))
        if (folding := repeat.folding).n_tested and folding.n_folds and not folding.validates:
            return size._replace(train_rows=size.used_rows - size.used_rows // folding.n_folds)
        return size

    def repeats(self, study: Study | StudyDescription, every_case: bool) -> list[Repeat]:
        """List those of the headline case, or with `every_case` all that a table has.

        The training rows of a test file then get folds of their own too.
        """
        seed = study.seed

        def repeat(case: int, number: int, folding: Folding) -> Repeat:
            return Repeat(
                case, number, folding, derive_seed(seed, "learners", self.id.name, number)
            )

        def folding(case: int, number: int) -> Folding:
            own_seed = derive_seed(seed, "folds", self.id.name, number)
            whole = unsplit._replace(n_folds=study.folds, seed=own_seed)
            # A few groups are too few to leave any untested, and so are periods.
            share = self.size.scored_rows / self.size.used_rows
            share = max(share, MIN_TESTED_UNITS / max(self._n_units[case], 1))
            if share >= 1:
                return whole
            n_folds = max(study.folds, int(1 / share))
            return whole._replace(n_folds=n_folds, n_tested=round(share * n_folds))

        unsplit = Folding(sample=self.sample)
        if variant := self.id.variant:
            names = (self.id.name, variant.draw)
            if variant.noise:
                noise = Noise(variant.noise, derive_seed(seed, "noise", *names))
                unsplit = unsplit._replace(noise=noise)
            if variant.imbalance:
                imbalance = Imbalance(variant.imbalance, derive_seed(seed, "imbalance", *names))
                unsplit = unsplit._replace(imbalance=imbalance)
        if self.id.split == HOLD_OUT:
            given = repeat(0, 0, unsplit)
            validation = repeat(0, 0, folding(0, 0)._replace(validates=True))
            return [given, validation] if every_case else [given]
        return [
            repeat(case, number, folding(case, number))
            for case, n_units in enumerate(self._n_units if every_case else self._n_units[:1])
            for number in range(study.repeats if n_units else 1)
        ]

    @property
    def _n_units(self) -> list[int]:
        return self.summary.n_units if self.summary else [self.size.rows]


def dataset_id(listed: str) -> DatasetId:
    """Parse a study's `name`, `name:holdout` or `name:groups`."""
    name, _, protocol = listed.partition(":")
    return DatasetId(name, protocol or CROSS_VALIDATION)


def builtin_source(dataset: DatasetId, request: Request) -> Source:
    """Describe a data set of the catalog."""
    name = dataset.name
    if name not in catalog():
        raise unknown("data set", name, catalog())
    entry = catalog()[name]
    offered = {CROSS_VALIDATION: True, HOLD_OUT: entry.n_train, BY_GROUP: entry.has_groups}
    protocols = [protocol for protocol in offered if offered[protocol]]
    if dataset.protocol not in protocols:
        raise unknown(f"protocol for {name}", dataset.protocol, protocols)
    n_train = entry.n_train if dataset.protocol == HOLD_OUT else None
    train_rows = _train_rows(entry.rows, n_train, request)
    lengths = list(entry.text.values()) if isinstance(entry, NamedColumns) else []
    width = estimate_width(entry.n_columns - len(lengths), [], lengths, train_rows)
    size = Size(entry.rows, entry.rows, train_rows, entry.n_columns, entry.classes, width)
    return _as_the_study_samples(Source(dataset, size), request)


def user_source(table: StudyTable, summary: TableSummary, request: Request) -> Source:
    """Describe a user's own table."""
    notes = summary.notes
    rows = notes["rows"]
    train_rows = _train_rows(rows, summary.n_train, request)
    width = estimate_width(
        summary.n_numeric, summary.n_categories, summary.text_lengths, train_rows
    )
    shares = [count / rows for count in notes["classes"].values()]
    balance = prod(share**-share for share in shares) / len(shares)
    source = Source(
        DatasetId(str(table.name), HOLD_OUT if summary.n_train else CROSS_VALIDATION),
        Size(rows, rows, train_rows, len(notes["columns"]), len(shares), width, balance),
        options=table.options,
        summary=summary,
        user_table=UserTable(
            notes=notes,
            sha256=table.checksums(),
            credit=_credit(table),
            weight=table.weight,
            checksum=summary.checksums[0],
            family=table.family,
        ),
    )
    return _as_the_study_samples(source, request)


def _credit(table: StudyTable) -> str | None:
    origin = f"OpenML {table.openml}" if table.openml else table.url
    licence = table.licence and f"licence: {table.licence}"
    return "; ".join(filter(None, (table.credit, origin, licence))) or None


def _as_the_study_samples(source: Source, request: Request) -> Source:
    caps = request.study.sample_rows
    cap = caps.get(source.id.name, 0) if isinstance(caps, dict) else caps
    return source.sampled(cap, request.study.seed).testing(request.study.tested_rows)


def _train_rows(rows: int, n_train: int | None, request: Request) -> int:
    return n_train or rows - rows // request.study.folds


class Variants:
    """Makes each variant of a data set once, however many of a study's blocks ask for it."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._made: dict[DatasetId, Source | None] = {}

    def of(self, sources: list[Source], sweep: Sweep | None) -> list[Source]:
        """Make each data set's variant for each draw and combination of levels, if any."""
        if sweep is None:
            return sources
        if sweep.sample_rows:
            sources = [self._capped(whole, sweep) for whole in sources]
        levels = [sorted(set(getattr(sweep, factor))) or [None] for factor in FACTORS]
        variants = [
            Variant(*combination) for combination in product(*levels, range(1, sweep.draws + 1))
        ]
        made = [
            self._made.setdefault(whole.id.varied(variant), _vary(whole, variant, self._seed))
            for whole, variant in product(sources, variants)
        ]
        return [source for source in made if source]

    def _capped(self, whole: Source, sweep: Sweep) -> Source:
        """Sample a data set, so that about the sweep's rows are left at its most classes."""
        classes = whole.size.classes
        share = min(max(sweep.classes, default=classes) / classes, 1)
        return whole.sampled(round(sweep.sample_rows / share), self._seed)

    @property
    def unreached(self) -> tuple[DatasetId, ...]:
        """The variants for which their data set is too small."""
        return tuple(dataset for dataset, source in self._made.items() if source is None)


def _vary(whole: Source, variant: Variant, seed: int) -> Source | None:
    """Make a variant, or None if the data set is too small. A level of rows replaces any cap."""
    size = whole.size
    sample = whole.sample
    if variant.rows or sample is None:
        size = size.sampled(size.rows)
        sample = Sample(size.rows, derive_seed(seed, "sample", whole.id.name))
    if variant.classes:
        if variant.classes > size.classes:
            return None
        size = size.sampled(size.used_rows * variant.classes // size.classes)
        size = size._replace(classes=variant.classes)
    if variant.rows:
        if variant.rows > size.used_rows:
            return None
        size = size.sampled(variant.rows)
    draw = derive_seed(seed, "draw", whole.id.name, variant.draw)
    sample = sample._replace(n_classes=variant.classes, n_rows=variant.rows, draw=draw)
    return replace(whole, id=whole.id.varied(variant), size=size, sample=sample)
