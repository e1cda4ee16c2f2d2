"""REBOUND's tree gravity at a theta of 0.5, on the bodies of bodies.bin put in Z-order, where it is fastest.

Takes a number of calls. Prints the least seconds for a tree and its forces, and writes the accelerations to result.bin.
"""

import ctypes
import sys
import timeit
from array import array
from pathlib import Path

import rebound

flat = array("d", Path("bodies.bin").read_bytes())
count, half = len(flat) // 3, 1.001 * max(map(abs, flat))


def z_order(body):
    # Read in base 8, a cell's binary digits are three bits apart.
    cells = (int((flat[3 * body + axis] / half + 1) * 2**20) for axis in range(3))
    return sum(int(f"{cell:b}", 8) << axis for axis, cell in enumerate(cells))


order = sorted(range(count), key=z_order)
simulation = rebound.Simulation()
simulation.root_size = 2 * half
simulation.gravity = "tree"
simulation.opening_angle2 = 0.25
for body in order:
    simulation.add(m=1 / count, x=flat[3 * body], y=flat[3 * body + 1], z=flat[3 * body + 2])


def accelerate():
    rebound.clibrebound.reb_simulation_update_acceleration(ctypes.byref(simulation))


print(min(timeit.repeat(accelerate, number=1, repeat=int(sys.argv[1]))))
for body, particle in zip(order, simulation.particles):
    flat[3 * body : 3 * body + 3] = array("d", (particle.ax, particle.ay, particle.az))
Path("result.bin").write_bytes(flat)
