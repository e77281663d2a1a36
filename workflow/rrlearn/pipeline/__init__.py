"""A study as cached jobs, for Snakemake to run."""
