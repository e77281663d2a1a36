#!/usr/bin/env bash
# Rewrites the pinned versions for pip and for conda from pyproject.toml. Needs uv.
# Versions that are pinned already stay; pass --upgrade to move them.
set -euo pipefail
cd "$(dirname "$0")"
compile() { uv pip compile ../pyproject.toml --quiet --universal --fork-strategy fewest --python-version 3.11 --no-header --no-annotate "$@"; }

compile --extra dev --output-file requirements.txt "$@"
{
  echo "# For snakemake --sdm conda. Written by pin.sh, with the versions of requirements.txt."
  printf '%s\n' 'channels: [conda-forge]' 'dependencies:' '  - python=3.11.17' '  - pip' '  - pip:'
  compile --constraints requirements.txt | sed 's/.*/      - "&"/'
} > conda.yaml

# The small install has xgboost's build without GPU libraries, in the same version.
sed -n 'p; s/^xgboost==/xgboost-cpu==/p' requirements.txt |
  uv pip compile --group ../pyproject.toml:predict --constraints - --quiet --universal \
    --fork-strategy fewest --python-version 3.11 --no-header --no-annotate > predict.txt
