"""Torch's threads are ended and come back, with the OpenMP that this torch ships."""

import subprocess
import sys

SCRIPT = """
import os, time, torch
from assembly_lab.compat.threads import one_torch_thread, torch_threads

def after_parallel_work():
    torch.ones(1_000_000) + 1
    time.sleep(0.2)
    return len(os.listdir("/proc/self/task"))

torch.set_num_threads(3)
busy = after_parallel_work()
with one_torch_thread(), one_torch_thread():
    assert (torch.get_num_threads(), torch_threads(), after_parallel_work()) == (1, 3, busy - 2)
assert (torch.get_num_threads(), after_parallel_work()) == (3, busy)
"""


def test_no_other_thread_is_left_within_the_block():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
