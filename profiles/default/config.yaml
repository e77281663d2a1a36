# Snakemake loads this profile by itself, also beside another one.

# A result's path digests all that it depends on, so a file that exists is up to date.
rerun-triggers: mtime

# Files appear whole or not at all, so a killed run leaves nothing to repair. The workflow holds a
# lock of its own, which the system frees when the process ends.
ignore-incomplete: true
nolock: true

# One failed job does not stop the others.
keep-going: true

# A `run` block only hands its job to the fork server, which needs no second Snakemake.
force-use-threads: true

# The default solver takes longer than most jobs.
scheduler: greedy
