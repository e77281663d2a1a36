"""The strategies that decide which candidates to try, and which one wins."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

PATIENCE = 3  # steps without improvement that end a line search in one direction
MAX_GROWTH = 4  # steps by which a grid may grow beyond each of its edges
LOSS_DECIMALS = 12  # losses that agree this far are tied

Point = tuple[int, ...]  # a candidate: for each axis, the index of its value
# The losses of some candidates. They come together, so that their fits can share work.
Losses = Callable[[Sequence[Point]], Sequence[float]]


class Axis(NamedTuple):
    """One parameter of a search. Without a name, each of its values is a whole setting."""

    name: str
    values: list[Any]
    roughening: int = 0  # 1 if a higher value makes the model rougher, −1 if smoother

    @property
    def is_range(self) -> bool:
        """Whether its values are numbers, so that a wider range might hold a better one."""
        return len(self.values) > 1 and all(type(value) in (int, float) for value in self.values)

    def value(self, index: int) -> Any:
        """An index beyond either end continues the values by the factor between the last two."""
        last = len(self.values) - 1
        if 0 <= index <= last:
            return self.values[index]
        edge, inner = (0, 1) if index < 0 else (last, last - 1)
        factor = self.values[edge] / self.values[inner]
        value = float(f"{self.values[edge] * factor ** abs(index - edge):.12g}")
        return int(value) if value.is_integer() else value


class Choice(NamedTuple):
    """The outcome of one search."""

    parameters: dict[str, Any]
    edges: list[str]  # the parameters whose value is the lowest or highest that was on offer


def parameters_at(axes: Sequence[Axis], point: Point) -> dict[str, Any]:
    """Return a candidate's values, by the parameters' names."""
    parameters: dict[str, Any] = {}
    for axis, index in zip(axes, point, strict=True):
        value = axis.value(index)
        parameters |= {axis.name: value} if axis.name else value
    return parameters


def grid_search(axes: Sequence[Axis], losses: Losses) -> Choice:
    """Try each candidate. A tie goes to the smoother model, and then to the first."""
    spans = _given_spans(axes)
    return _choice(axes, spans, _smoothest(axes, _best_of_grid(spans, losses)))


def growing_search(axes: Sequence[Axis], losses: Losses) -> Choice:
    """Search a grid that grows at an edge while its best candidates all lie on edges.

    An edge that only ties with the interior is no sign of a better value beyond it. So the
    smoothest of the best interior candidates wins.
    """
    spans = _given_spans(axes)
    while True:
        best = _best_of_grid(spans, losses)
        fewest_edges = min(len(_edges(axes, spans, point)) for point in best)
        innermost = [point for point in best if len(_edges(axes, spans, point)) == fewest_edges]
        winner = _smoothest(axes, innermost)
        grown = list(map(_grown, axes, spans, winner))
        if grown == spans:
            return _choice(axes, spans, winner)
        spans = grown


def line_search(axes: Sequence[Axis], losses: Losses) -> Choice:
    """Search as Rifkin and Klautau do: from the middle, walk each parameter both ways in turn."""
    spans = _given_spans(axes)
    best = tuple(len(span) // 2 for span in spans)
    for place, span in enumerate(spans):
        middle = len(span) // 2
        for walk in (reversed(span[:middle]), span[middle + 1 :]):
            failures = 0
            for index in walk:
                trial = (*best[:place], index, *best[place + 1 :])
                best_loss, trial_loss = losses([best, trial])
                if trial_loss < best_loss:
                    best = trial
                    failures = 0
                else:
                    failures += 1
                if failures == PATIENCE:
                    break
    return _choice(axes, spans, best)


STRATEGIES = {
    "grid": grid_search,
    "growing": growing_search,
    "line": line_search,
    "random": grid_search,  # along one axis, of the settings that were drawn
}


def _given_spans(axes: Sequence[Axis]) -> list[range]:
    return [range(len(axis.values)) for axis in axes]


def _best_of_grid(spans: list[range], losses: Losses) -> list[Point]:
    points = list(product(*spans))
    rounded = [round(loss, LOSS_DECIMALS) for loss in losses(points)]
    lowest = min(rounded)
    return [point for point, loss in zip(points, rounded, strict=True) if loss == lowest]


def _smoothest(axes: Sequence[Axis], points: list[Point]) -> Point:
    def roughness(point: Point) -> list[float]:
        return [
            axis.roughening * axis.value(index)
            for axis, index in zip(axes, point, strict=True)
            if axis.roughening and axis.is_range
        ]

    return min(points, key=roughness)


def _edges(axes: Sequence[Axis], spans: list[range], point: Point) -> list[str]:
    names = []
    for axis, span, index in zip(axes, spans, point, strict=True):
        if axis.is_range:
            offered = [axis.value(step) for step in span]
            if axis.value(index) in (min(offered), max(offered)):
                names.append(axis.name)
    return names


def _grown(axis: Axis, span: range, winner: int) -> range:
    if axis.is_range and winner == span[0] and span.start > -MAX_GROWTH:
        return range(span.start - 1, span.stop)
    if axis.is_range and winner == span[-1] and span.stop < len(axis.values) + MAX_GROWTH:
        return range(span.start, span.stop + 1)
    return span


def _choice(axes: Sequence[Axis], spans: list[range], point: Point) -> Choice:
    return Choice(parameters_at(axes, point), _edges(axes, spans, point))
