"""The table that nvidia-smi prints, and a query as scripts make it."""
# requires: nvidia-smi

import subprocess

from client_steps import run_steps


def printed(*arguments):
    return subprocess.run(["nvidia-smi", *arguments], check=True, capture_output=True, text=True).stdout


def query():
    fields = printed("--query-gpu=memory.used,memory.total,utilization.gpu", "--format=csv,noheader,nounits")
    used, total, busy = map(int, fields.splitlines()[0].split(","))
    return used <= total and busy <= 100


run_steps({"table": lambda: "MiB /" in printed(), "query": query})
