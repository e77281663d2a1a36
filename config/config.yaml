# The defaults. Override them with `--config key=value`; README.md in this folder explains each key.

# A bundled study (quick, suite, paper, rifkin, questions) or a study file. Unset means quick.
study:

# Or a table of your own, and its column with the classes.
data:
target:

# Folders or URLs with copies of the data files, separated by commas.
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
sample_rows:
