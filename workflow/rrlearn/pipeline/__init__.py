"""The pipeline turns a study into cached jobs, which Snakemake or `compare` runs."""
