import doctest

import pytest

from rrlearn.methods.estimators import base, ensembles, learners, tuned, wrapper_base, wrappers

MODULES = [base, ensembles, learners, tuned, wrapper_base, wrappers]


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_the_examples_print_what_they_show(module):
    results = doctest.testmod(module, verbose=False)
    assert results.attempted > 0
    assert results.failed == 0
