"""Running a plan: the jobs' processes, and all that talks to Snakemake."""
