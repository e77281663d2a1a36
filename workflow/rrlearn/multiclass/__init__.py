"""Binarizations. `BINARIZATIONS` maps each name to a `Binarization`."""

BINARIZATIONS = {
    "native": "rrlearn.multiclass.native:NATIVE",
    "one_vs_all": "rrlearn.multiclass.one_vs_all:ONE_VS_ALL",
    "ordered": "rrlearn.multiclass.ordered:ORDERED",
    "ordered_strict": "rrlearn.multiclass.ordered:ORDERED_STRICT",
    "round_robin": "rrlearn.multiclass.round_robin:ROUND_ROBIN",
    "double_round_robin": "rrlearn.multiclass.round_robin:DOUBLE_ROUND_ROBIN",
    "complete_code": "rrlearn.multiclass.output_codes:COMPLETE_CODE",
    "dense_code": "rrlearn.multiclass.output_codes:DENSE_CODE",
    "sparse_code": "rrlearn.multiclass.output_codes:SPARSE_CODE",
}
