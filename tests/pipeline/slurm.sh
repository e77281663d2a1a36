#!/usr/bin/env bash
# A SLURM of two nodes on loopback, from Debian's slurmctld, slurmd, slurm-client and munge.
#   slurm.sh start DIR [PORT PORT PORT]   then use SLURM_CONF=DIR/slurm.conf and put DIR first on PATH
#   slurm.sh stop DIR
# DIR is an absolute path, in which only you can write.
set -euo pipefail
dir=$2
export PATH=$PATH:/usr/sbin SLURM_CONF=$dir/slurm.conf

if [[ $1 == stop ]]; then
  scancel --user "$(id -un)" || true
  for daemon in node1 node2 slurmctld munged; do
    [[ -f $dir/$daemon.pid ]] || continue
    pid=$(<"$dir/$daemon.pid")
    kill "$pid" && timeout 3 tail --sleep-interval=0.1 --pid="$pid" -f /dev/null || true
  done
  exit
fi

mkdir -p "$dir/state" "$dir"/spool/node{1,2}
chmod 755 "$dir"
mungekey --create --keyfile="$dir/key"
munged --key-file="$dir/key" --socket="$dir/munge.sock" --pid-file="$dir/munged.pid" \
  --log-file="$dir/munged.log" --seed-file="$dir/seed"

cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=${3:-6817}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool/%n
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
NodeName=DEFAULT CPUs=2 RealMemory=8000
NodeName=node1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=${4:-6818}
NodeName=node2 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=${5:-6819}
PartitionName=main Nodes=ALL Default=YES
END

# Snakemake's plugin drops SLURM_CONF before it calls srun.
printf '#!/bin/sh\nSLURM_CONF="%s" exec "%s" "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$dir/srun"
chmod +x "$dir/srun"

slurmctld -L "$dir/slurmctld.log"
for node in node1 node2; do
  slurmd -N $node -L "$dir/$node.log"
done
timeout 30 bash -c 'until sinfo --noheader | grep -Eq " 2 +idle "; do sleep 0.2; done'
