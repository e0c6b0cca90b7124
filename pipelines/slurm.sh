#!/usr/bin/env bash
# One shard of a campaign, as a task of a job array that counts from 1. From the project's folder:
#   sbatch --wait --array=1-16 slurm.sh mutate
#   apolom merge shards/*.json --html report.html
#SBATCH --job-name=apolom
#SBATCH --cpus-per-task=2
set -euo pipefail

mkdir -p shards
exec apolom "$@" --jobs "$SLURM_CPUS_PER_TASK" \
  --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --json "shards/$SLURM_ARRAY_TASK_ID.json"
