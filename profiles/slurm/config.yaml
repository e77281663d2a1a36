# snakemake --profile profiles/slurm. See docs/clusters.md.
executor: slurm
jobs: 100 # at one time in the queue
cores: 2 # the most that one cluster job asks for
retries: 2 # each retry doubles the job's memory and run time
latency-wait: 30 # seconds for a shared file system to show a new file

# Edit these for your cluster.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition

# This many tiny jobs share one cluster job.
group-components:
  tiny_prepare: 20
  tiny_build_folds: 40
  tiny_train: 12
  tiny_decode: 12
  tiny_score: 20

# sacct, the default, needs accounting. On a large shared cluster, prefer it and poll less often.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 3
seconds-between-status-checks: 3
