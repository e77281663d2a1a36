# Snakemake loads this profile by itself, also beside another one. Your own flags win over it.

# A progress bar and the answer, in place of an account of each job.
logger: rrlearn

# After a kill, the same command goes on. Snakemake's lock would outlast the run, so the workflow
# holds one that the system frees.
rerun-incomplete: true
nolock: true

# One failed job does not stop the others.
keep-going: true

# The default solver takes longer than most jobs.
scheduler: greedy
# Each round of the scheduler looks at all jobs that are ready, which may be thousands.
scheduler-subsample: 200
