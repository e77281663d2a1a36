"""Decoders. `DECODERS` maps each name to a `Decoder`."""

DECODERS = {
    "vote": "rrlearn.multiclass.decoders.vote:VOTE",
    "vote_smaller": "rrlearn.multiclass.decoders.tie_breaks:SMALLER",
    "vote_confidence": "rrlearn.multiclass.decoders.tie_breaks:CONFIDENCE",
    "vote_head_to_head": "rrlearn.multiclass.decoders.tie_breaks:HEAD_TO_HEAD",
    "weighted_vote": "rrlearn.multiclass.decoders.weighted:WEIGHTED",
    "accuracy_vote": "rrlearn.multiclass.decoders.weighted:BY_ACCURACY",
    "threshold_vote": "rrlearn.multiclass.decoders.weighted:ABOVE_THRESHOLD",
    "correcting": "rrlearn.multiclass.decoders.weighted:CORRECTING",
    "hastie_tibshirani": "rrlearn.multiclass.decoders.coupling:HASTIE_TIBSHIRANI",
    "wu_lin_weng": "rrlearn.multiclass.decoders.coupling:WU_LIN_WENG",
    "dag": "rrlearn.multiclass.decoders.tournaments:DAG",
    "knockout": "rrlearn.multiclass.decoders.tournaments:KNOCKOUT",
    "swiss": "rrlearn.multiclass.decoders.tournaments:SWISS",
    "qweighted": "rrlearn.multiclass.decoders.tournaments:QWEIGHTED",
    "hamming": "rrlearn.multiclass.decoders.distance:HAMMING",
    "loss": "rrlearn.multiclass.decoders.distance:LOSS",
}
