#!/usr/bin/env bash
# A one-node SLURM on loopback, from Debian's slurmctld, slurmd, slurm-client and munge.
#   slurm.sh start DIR [PORT PORT]   then use SLURM_CONF=DIR/slurm.conf and put DIR first on PATH
#   slurm.sh stop DIR
# DIR is an absolute path, in which only you can write.
set -euo pipefail
dir=$2
export PATH=$PATH:/usr/sbin SLURM_CONF=$dir/slurm.conf

if [[ $1 == stop ]]; then
  scancel --user "$(id -un)" || true
  for daemon in slurmd slurmctld munged; do
    [[ -f $dir/$daemon.pid ]] || continue
    pid=$(<"$dir/$daemon.pid")
    kill "$pid" && timeout 3 tail --sleep-interval=0.1 --pid="$pid" -f /dev/null || true
  done
  exit
fi

mkdir -p "$dir/state" "$dir/spool"
chmod 755 "$dir"
mungekey --create --keyfile="$dir/key"
munged --key-file="$dir/key" --socket="$dir/munge.sock" --pid-file="$dir/munged.pid" \
  --log-file="$dir/munged.log" --seed-file="$dir/seed"

cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=${3:-6817}
SlurmdPort=${4:-6818}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES
END

# Snakemake's plugin drops SLURM_CONF before it calls srun.
printf '#!/bin/sh\nSLURM_CONF="%s" exec "%s" "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$dir/srun"
chmod +x "$dir/srun"

slurmctld -L "$dir/slurmctld.log"
slurmd -L "$dir/slurmd.log"
timeout 30 bash -c 'until sinfo --noheader | grep -qw idle; do sleep 0.2; done'
