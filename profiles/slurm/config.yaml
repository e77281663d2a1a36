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

# sacct would wait for ever on a cluster without accounting, so ask squeue. The executor turns to
# sacct if squeue forgets a job within three times the first pause. Its pauses grow to 180 seconds,
# so with a first pause under 60, a job could end and be forgotten between two of them.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 60
