#!/usr/bin/env bash
# The jobs must run the very code that planned them, so link it instead of installing a copy.
set -euo pipefail
ln -sfn "$RRLEARN_PACKAGE" "$(python -c 'import site; print(site.getsitepackages()[0])')/rrlearn"
