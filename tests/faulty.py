"""A regressor that misbehaves on request."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np


class Faulty:
    def __init__(self, fault="none", sleep=0, pid_file=None):
        self.fault, self.sleep, self.pid_file = fault, sleep, pid_file

    def fit(self, matrix, ratings):
        if self.pid_file:
            child = subprocess.Popen(["sleep", "600"])
            Path(self.pid_file + ".draft").write_text(f"{os.getpid()} {child.pid}")
            Path(self.pid_file + ".draft").replace(self.pid_file)
        time.sleep(self.sleep)
        if self.fault == "raise":
            raise RuntimeError("a planted fault")
        if self.fault == "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        if self.fault == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.fault == "refused":
            np.empty(2**60, np.uint8)
        if self.fault == "greedy":
            self.held = np.ones(10**8)
            time.sleep(600)
        self.mean = ratings.mean()

    def predict(self, matrix):
        predictions = np.full(len(matrix), 100.0 if self.fault == "high" else self.mean)
        predictions[:3] = np.nan if self.fault == "nan" else predictions[:3]
        return predictions[1:] if self.fault == "short" else predictions
