"""The Mandelbrot set, all-pairs gravity and distances to shapes in Numba, in f32 throughout, as our kernels are.

Takes the work's name, its size and a number of calls. Prints the least seconds for a call, and writes result.bin.
"""

import sys
import timeit

import numpy as np
from numba import float32, njit, prange

fast = njit(parallel=True, fastmath=True, error_model="numpy")


@fast
def escape_times(counts, pixel):
    size = len(counts)
    for y in prange(size):
        for x in range(size):
            c_re = float32(x) * pixel - float32(2)
            c_im = float32(y) * pixel - float32(1.5)
            re = im = float32(0)
            count = 0
            while count < 256 and re * re + im * im <= float32(4):
                re, im = re * re - im * im + c_re, float32(2) * re * im + c_im
                count += 1
            counts[y, x] = count


@fast
def attract(accelerations, x, y, z, mass):
    for i in prange(len(x)):
        ax = ay = az = float32(0)
        for j in range(len(x)):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            r2 = dx * dx + dy * dy + dz * dz + float32(0.01)
            pull = mass[j] / (r2 * np.sqrt(r2))
            ax += dx * pull
            ay += dy * pull
            az += dz * pull
        accelerations[i, 0], accelerations[i, 1], accelerations[i, 2] = ax, ay, az


@fast
def nearest(distances, x, y, z, shapes):
    zero = float32(0)
    for i in prange(len(x)):
        least = float32(np.inf)
        for k in range(len(shapes)):
            kind, radius = shapes[k, 0], shapes[k, 7]
            dx, dy, dz = x[i] - shapes[k, 1], y[i] - shapes[k, 2], z[i] - shapes[k, 3]
            u, v, w = shapes[k, 4], shapes[k, 5], shapes[k, 6]
            if kind == 0:
                distance = np.sqrt(dx * dx + dy * dy + dz * dz) - radius
            elif kind == 1:
                distance = dx * u + dy * v + dz * w
            elif kind == 2:
                bx, by, bz = abs(dx) - u, abs(dy) - v, abs(dz) - w
                ox, oy, oz = max(bx, zero), max(by, zero), max(bz, zero)
                distance = np.sqrt(ox * ox + oy * oy + oz * oz) + min(max(bx, by, bz), zero)
            else:
                along = dx * u + dy * v + dz * w
                ox, oy, oz = dx - along * u, dy - along * v, dz - along * w
                distance = np.sqrt(ox * ox + oy * oy + oz * oz) - radius
            least = min(least, distance)
        distances[i] = least


work, size, calls = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
if work == "mandelbrot":
    function, result, inputs = escape_times, np.zeros((size, size), np.int32), [np.float32(3 / size)]
elif work == "shapes":
    inputs = list(np.fromfile("points.bin", np.float32).reshape(size, 3).T.copy())
    inputs.append(np.fromfile("shapes.bin", np.float32).reshape(-1, 8))
    function, result = nearest, np.zeros(size, np.float32)
else:
    # An array for each component lets the inner loop vectorise.
    inputs = list(np.fromfile("stars.bin", np.float32).reshape(size, 4).T.copy())
    function, result = attract, np.zeros((size, 3), np.float32)
function(result, *inputs)
print(min(timeit.repeat(lambda: function(result, *inputs), number=1, repeat=calls)))
result.tofile("result.bin")
