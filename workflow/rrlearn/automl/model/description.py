"""A model as plain text: what it predicts, how it was made, and any rules or trees."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from math import isnan

from rrlearn.automl.model.card import Card
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.automl.routing import TwoBlends
from rrlearn.data.reader.notes import align, describe_features, printable
from rrlearn.data.reader.options import Convention
from rrlearn.data.reader.read import type_of
from rrlearn.data.table import Column
from rrlearn.methods.ensembles.bagging import Committee
from rrlearn.methods.metrics.display import load_metric, shown_value
from rrlearn.support.stored_types import find


@dataclass(frozen=True)
class _WrittenColumn(Column):
    """A column whose thresholds are shown as the training table wrote its numbers."""

    written: Convention = field(default_factory=Convention)

    def compared(self, operator: str, threshold: float) -> str:
        signs = self.written.signs
        test = super().compared(operator, 100 * threshold if signs == ("%",) else threshold)
        if self.written.is_duration:
            return f"{test} seconds"
        return f"{test} {signs[0]}" if len(signs) == 1 else test


def describe(model: FittedModel) -> str:
    """Describe a model. The rules come last, since there may be thousands."""
    card = model.card
    target = f"'{card.options['target']}', which is " if card and not model.interface else ""
    sizes = [f"{size:,} rows" for size in card.class_sizes] if card else [""] * len(model.classes)
    features = [column for column in model.columns if not column.blank_of]
    made = {name: f" ({text})" for name, text in describe_features(features).items()}
    columns = {
        feature.source: type_of(feature) + made.get(feature.source, "") for feature in features
    }
    sections = {
        "Classes": align(dict(zip(model.classes, sizes, strict=True))),
        "Columns": align(columns),
        "How it was made": list(_making(model)),
        "What was promised": promised(card),
        "Rules and trees": list(_rules(model)),
    }
    lines = [f"It predicts {target}one of {len(sizes):,} classes, from {len(columns):,} columns."]
    for title, entries in sections.items():
        if entries:
            lines += ["", title, *(f"  {entry}".rstrip() for entry in entries)]
    return "\n".join(map(printable, lines))


def promised(card: Card | None) -> list[str]:
    """Write a sentence for each case of new rows, or one that says why there is no promise."""
    if card is None:
        return ["An earlier rrlearn saved this model, so only its report says what to expect."]
    if not card.promises:
        return ["Nothing is promised, since the model was refitted. Score it on further rows."]
    label: str = load_metric(card.metric).label
    if weight := card.options.get("weight"):
        label += f", weighted by '{weight}',"
    sentences = []
    for promise in card.promises:
        meaning, loss, *ends = promise
        if isnan(loss):
            sentences.append(f"On new rows {meaning}, nothing is promised: too few were tested.")
            continue
        if promise.is_vague(card.metric):
            sentences.append(
                f"On new rows {meaning}, nothing is promised. The {label} was "
                f"{in_metric(loss, card.metric)} in the tests, which were too few or too unlike."
            )
            continue
        sentence = f"On new rows {meaning}, the promised {label} is {in_metric(loss, card.metric)}"
        if not isnan(ends[0]):
            ends.sort(reverse=load_metric(card.metric).higher_is_better)
            sentence += f" (95 % interval {' to '.join(in_metric(x, card.metric) for x in ends)})"
        sentences.append(f"{sentence}.")
    return sentences


def in_metric(loss: float, name: str) -> str:
    """Write a loss as the metric's own value, with its unit."""
    metric = load_metric(name)
    value = shown_value(metric, loss)
    return f"{value:.1f} %" if metric.is_share else f"{value:.3f}"


def _making(model: FittedModel) -> Iterator[str]:
    card = model.card
    if card is None:
        yield f"The method is {model.method}, with the tuned parameters {model.parameters}."
        return
    yield f"Its methods were chosen by {load_metric(card.metric).label}."
    n_rows = sum(card.class_sizes)
    if card.promises and card.sample_rows:
        yield f"They were compared on a sample of {card.sample_rows:,} rows."
    fitted = "fitted" if card.promises else "refitted"
    if all(rows == n_rows for blend in card.blends for rows in blend.rows):
        yield f"It was {fitted} on {n_rows:,} rows."
    else:
        samples = sorted({rows for blend in card.blends for rows in blend.rows})
        sizes = " or ".join(f"{rows:,}" for rows in samples)
        yield f"Its methods were {fitted} on {sizes} of the table's {n_rows:,} rows."
    if weight := card.options.get("weight"):
        yield f"The rows were weighted by '{weight}'."

    for heading, blend in zip(_headings(model), card.blends, strict=True):
        yield f"{heading}, it asks:"
        members = zip(blend.labels, blend.members, blend.rows, blend.unconverged, strict=True)
        for label, member, rows, unconverged in members:
            settings = member["recipe"].get("params", {}) | (member["chosen"] or {})
            facts = [f"{name} = {value}" for name, value in settings.items()]
            if rows < n_rows:
                facts.append(f"from a sample of {rows:,} rows")
            if unconverged:
                facts.append(f"whose solver gave up on {unconverged:,} of its models")
            yield ", ".join([f"  {100 * member['share']:.0f} % {label}", *facts])


def _headings(model: FittedModel) -> list[str]:
    if not isinstance(model.classifier, TwoBlends):
        return ["For each row"]
    known = model.classifier.known
    if known.by == "copies":
        return ["For a row that copies no training row", "For any other row"]
    entity = model.reading.key[0] if model.reading.key else known.entity
    unlike = [f"a new '{entity}'"] * bool(entity) + ["a later time"] * bool(known.time)
    return [f"For a row with {' or '.join(unlike)}", "For any other row"]


def _rules(model: FittedModel) -> Iterator[str]:
    conventions = model.reading.conventions
    columns = [
        _WrittenColumn(
            **{field.name: getattr(column, field.name) for field in fields(Column)},
            written=conventions.get(column.name, Convention()),
        )
        for column in model.columns
    ]
    blends = [(model.classifier, columns)]
    if isinstance(two := model.classifier, TwoBlends):
        seen = [column for column in columns if column.name != two.known.entity]
        blends = [(two.for_new, seen), (two.for_known, columns)]
    for heading, (blend, own_columns) in zip(_headings(model), blends, strict=True):
        for number, member in enumerate(find("classifier", blend), 1):
            bags = member.combiner.members if isinstance(member.combiner, Committee) else [member]
            models = [text for bag in bags for text in bag.describe(own_columns, model.classes)]
            if any(lines for _, lines in models):
                yield f"{heading}, its method number {number} has these:"
            for classes, lines in models:
                if lines and len(models) > 1 and len(classes) == 2:
                    yield f"  {classes[1]} against {classes[0]}"
                yield from (f"    {line}" for line in lines)
