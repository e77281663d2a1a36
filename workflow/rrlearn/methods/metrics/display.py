"""The metrics by their names, and how a table of results shows each."""

from rrlearn import parts
from rrlearn.methods.metrics.base import Metric
from rrlearn.parts import METRICS
from rrlearn.support.references import resolve

ERROR_PCT = "error_pct"  # every study's results have it, whichever its own metric


def load_metric(name: str) -> Metric:
    """Return the record of a name in `parts.METRICS`."""
    return resolve(parts.METRICS[name])


def column_of(name: str) -> str:
    """Return a metric's column in the results."""
    return f"{name}_pct" if load_metric(name).is_share else name


def metrics_by_column() -> dict[str, Metric]:
    """Return each metric, by the name of its column in the results."""
    return {column_of(name): load_metric(name) for name in parts.METRICS}


def unit_factor(metric: Metric) -> int:
    """Give the factor that turns a difference of losses into the unit that is shown."""
    return 100 if metric.is_share else 1


def shown_value(metric: Metric, loss: float) -> float:
    """Return the metric's own value for a loss, in percent if it is a share."""
    value = 1 - loss if metric.higher_is_better else loss
    return unit_factor(metric) * value


def metric_name(metric: Metric) -> str:
    """Give the name by which a study calls a metric."""
    return next(name for name in METRICS if load_metric(name) is metric)
