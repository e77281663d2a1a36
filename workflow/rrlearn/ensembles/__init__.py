"""Ensembles. `ENSEMBLES` maps each name to the functions that turn a `Method` into it."""

_BAGGING, _BOOSTING = "rrlearn.ensembles.bagging:bag", "rrlearn.ensembles.boosting:boost"

ENSEMBLES: dict[str, tuple[str, ...]] = {
    "none": (),
    "bagging": (_BAGGING,),
    "boosting": (_BOOSTING,),
    "bagged_boosting": (_BOOSTING, _BAGGING),
}
