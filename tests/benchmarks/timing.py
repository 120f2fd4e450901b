"""Timing two sides in turn, and their peak memory."""

import gc
import os
import resource
import statistics
import subprocess
import sys
import time

MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # the unit of ru_maxrss
# A child's peak counts the process that started it, so programs are started from a small one.
_LAUNCHER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
)
_program_peaks = None


def program(*command, stdin=None):
    command = list(map(str, command))
    if _program_peaks is not None:
        command = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    done = subprocess.run(command, input=stdin, capture_output=True, check=True)
    if _program_peaks is not None:
        _program_peaks.append(int(done.stderr.split()[-1]))
    return done.stdout


def medians(*jobs, seconds=3.0, least=3):
    """Each job once unmeasured, then all in turn for about `seconds`."""
    for job in jobs:
        job()
    # A sweep of the benchmark's own large heap would land on the same side in every round.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    times, started = [[] for _ in jobs], time.perf_counter()
    while len(times[0]) < least or (
        time.perf_counter() - started < seconds and len(times[0]) < 200
    ):
        for job, taken in zip(jobs, times):
            before = time.perf_counter()
            job()
            taken.append(time.perf_counter() - before)
    return [statistics.median(taken) for taken in times]


def peak_megabytes(job):
    """Growth of a forked copy of this process, plus the largest program that the job starts."""
    global _program_peaks
    reading, writing = os.pipe()
    if not os.fork():
        try:
            _program_peaks = [0]
            before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            job()
            grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
            os.write(writing, str(grown + max(_program_peaks)).encode())
        finally:
            os._exit(0)
    os.close(writing)
    os.wait()
    with os.fdopen(reading) as pipe:
        return int(pipe.read()) / MEGABYTE
