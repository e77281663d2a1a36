"""Intervals, tests and effect sizes, and the verdicts that follow from them."""
