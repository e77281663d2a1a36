"""What two methods got differently beside the methods themselves: columns, or tuning."""

from collections.abc import Iterator, Mapping

from rrlearn.study.recipe import Recipe

SEPARATOR = "; "
# For each field of a learner's `Preprocessing`, what False and True mean.
PREPROCESSING = {
    "indicators": ("whole categories", "categories as indicator columns"),
    "imputed": ("missing values as they are", "missing values filled in"),
    "scaled": ("unscaled numbers", "scaled numbers"),
}


def unlike_columns(first: Mapping[str, bool | None], second: Mapping[str, bool | None]) -> str:
    """A clause for each way in which two methods' columns differed on one data set."""
    clauses = []
    for aspect, meanings in PREPROCESSING.items():
        own = first.get(aspect)
        other = second.get(aspect)
        if own is not None and other is not None and own != other:
            clauses.append(_clause(meanings[own], meanings[other]))
    return SEPARATOR.join(clauses)


def differences(columns: list[str], first: Recipe, second: Recipe) -> str:
    """All clauses of `unlike_columns` on some data sets, and one for unlike tuning."""
    clauses = [clause for text in columns if text for clause in text.split(SEPARATOR)]
    searches = [" ".join(_search(recipe)) for recipe in (first, second)]
    if searches[0] != searches[1]:
        clauses.append(_clause(*searches))
    return SEPARATOR.join(dict.fromkeys(clauses))


def _clause(first: str, second: str) -> str:
    return f"the first had {first}, and the second {second}"


def _search(recipe: Recipe) -> Iterator[str]:
    tuning = recipe.tuning
    if tuning is None:
        yield "no tuning"
        return
    yield f"a {tuning.label} of {tuning.n_candidates} settings"
    yield f"with {tuning.validation}"
    if tuning.rows:
        yield f"on up to {tuning.rows:,} rows"
    if tuning.scope == "each":
        yield "for each model"
