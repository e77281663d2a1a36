# The defaults. Override them with `--config key=value`; README.md in this folder explains each key.

# A bundled study (quick, paper, rifkin, questions) or a study file. Unset means quick.
study:

# Or a table of your own, and its column with the classes.
data:
target:

# A folder or URL with a copy of the UCI tree.
mirror:

# Narrow the study, with comma-separated lists.
datasets:
exclude:
methods:

# Unset means the study's own value.
seed:
repeats:
folds:
metric:
