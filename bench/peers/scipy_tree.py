"""SciPy's cKDTree on the points of points.bin: a build, and the nearest other points of each.

Takes the number of neighbours and of workers. Prints the seconds, and writes the neighbours to result.bin.
"""

import sys
import time

import numpy as np
from scipy.spatial import cKDTree

count, workers = int(sys.argv[1]), int(sys.argv[2])
points = np.fromfile("points.bin", np.float32).reshape(-1, 3).astype(np.float64)
start = time.perf_counter()
# Each point finds itself first.
_, found = cKDTree(points).query(points, k=count + 1, workers=workers)
print(time.perf_counter() - start)
found[:, 1:].astype(np.int32).tofile("result.bin")
