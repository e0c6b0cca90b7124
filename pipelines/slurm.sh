#!/usr/bin/env bash
# One shard of a campaign, as a task of a job array that counts from 1. From the project's folder:
#   sbatch --wait --array=1-16 slurm.sh mutate || true
#   apolom merge shards/*.json --html report.html
# The verdict is the exit code of `merge`. sbatch's own is that of the worst task, which sees only its part.
# To repeat one task, say how many there are: SHARDS=16 sbatch --wait --array=3 slurm.sh mutate
#SBATCH --job-name=apolom
#SBATCH --cpus-per-task=2
set -euo pipefail

task=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
mkdir -p shards
# If this task is killed, the report of an earlier campaign must not stand in for it.
rm -f "shards/$task.json"
exec apolom "$@" --jobs "$SLURM_CPUS_PER_TASK" \
  --shard "$task/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --json "shards/$task.json"
