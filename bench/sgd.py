"""Spherical SGD on hermite2, beside NumPy, Numba and JAX in float32."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numba
import numpy as np
from common import fastest, fastest_report, heading, row
from numpy.typing import NDArray

Floats = NDArray[np.float32]
TRIALS = 64
EDGE = np.float32(3**0.5)
HALF, ONE, TWO = np.float32(0.5), np.float32(1), np.float32(2)


def unit_rows(dim: int, seed: int) -> Floats:
    rows = np.random.default_rng(seed).standard_normal((TRIALS, dim), np.float32)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def with_numpy(theta: Floats, truth: Floats, steps: int, step: float, cube: bool) -> Floats:
    rng, theta, x = np.random.Generator(np.random.SFC64(0)), theta.copy(), np.empty_like(theta)
    for _ in range(steps):
        if cube:
            rng.random(dtype=np.float32, out=x)
            x -= HALF
            x *= 2 * EDGE
        else:
            rng.standard_normal(dtype=np.float32, out=x)
        a, b = np.vecdot(x, theta), np.vecdot(x, truth)
        c = 2 * step * (a * a - b * b) * a
        theta *= (1 + c * a)[:, None]
        x *= c[:, None]
        theta -= x
        theta *= (1 / np.sqrt(np.vecdot(theta, theta)))[:, None]
    return theta


@numba.njit(fastmath=True, inline="always")
def update(theta: Floats, truth: Floats, x: Floats, step: np.float32) -> None:
    a = b = energy = np.float32(0)
    for i in range(len(x)):
        a += x[i] * theta[i]
        b += x[i] * truth[i]
    c = TWO * step * (a * a - b * b) * a
    for i in range(len(x)):
        theta[i] -= c * (x[i] - a * theta[i])
        energy += theta[i] * theta[i]
    inverse = ONE / np.sqrt(energy)
    for i in range(len(x)):
        theta[i] *= inverse


@numba.njit(fastmath=True)
def numba_loop(
    theta: Floats, truth: Floats, steps: int, step: np.float32, cube: bool, rng: np.random.Generator
) -> Floats:
    x = np.empty(theta.shape[1], np.float32)
    for trial in range(len(theta)):
        for _ in range(steps):
            if cube:
                for i in range(len(x)):
                    x[i] = (rng.random() - 0.5) * (2 * EDGE)
            else:
                for i in range(len(x)):
                    x[i] = rng.standard_normal()
            update(theta[trial], truth[trial], x, step)
    return theta


def with_numba(theta: Floats, truth: Floats, steps: int, step: float, cube: bool) -> Floats:
    rng = np.random.Generator(np.random.SFC64(0))
    return numba_loop(theta.copy(), truth, steps, np.float32(step), cube, rng)


@numba.njit(fastmath=True)
def with_inline_generator(theta: Floats, truth: Floats, steps: int, step: np.float32) -> Floats:
    """The cube from a hand-written xorshift, in place of the library's generator."""
    x, state = np.empty(theta.shape[1], np.float32), np.uint64(88172645463325252)
    theta = theta.copy()
    for trial in range(len(theta)):
        for _ in range(steps):
            for i in range(len(x)):
                state ^= state << np.uint64(13)
                state ^= state >> np.uint64(7)
                state ^= state << np.uint64(17)
                x[i] = np.float32(np.int32(state >> np.uint64(32))) * np.float32(EDGE / 2**31)
            update(theta[trial], truth[trial], x, step)
    return theta


@partial(jax.jit, static_argnums=(2, 4))
def jax_scan(theta: Any, truth: Any, steps: int, step: float, cube: bool, key: Any) -> Any:
    def advance(theta: Any, key: Any) -> tuple[Any, None]:
        if cube:
            x = jax.random.uniform(key, theta.shape, minval=-EDGE, maxval=EDGE)
        else:
            x = jax.random.normal(key, theta.shape)
        a, b = (x * theta).sum(1, keepdims=True), (x * truth).sum(1, keepdims=True)
        theta = theta - 2 * step * (a * a - b * b) * a * (x - a * theta)
        return theta / jnp.linalg.norm(theta, axis=1, keepdims=True), None

    return jax.lax.scan(advance, theta, jax.random.split(key, steps))[0]


def with_jax(
    theta: Floats, truth: Floats, steps: int, step: float, cube: bool, generator: str
) -> Any:
    key = jax.random.key(0, impl=generator)
    return jax_scan(theta, truth, steps, step, cube, key).block_until_ready()


def planted_cost(link: str, law: str, dim: int) -> float:
    """Nanoseconds for each coordinate of each step."""
    steps = 2_000_000 // dim
    flags = f"--trials {TRIALS} --steps {steps} --step {0.01 / dim} --engine full --threads 1"
    report = fastest_report(f"sgd --link {link} --inputs {law} --dim {dim}", flags)
    return float(1e9 * report["seconds"] / (steps * dim * TRIALS))


def reduced_cost(dim: int) -> float:
    """Nanoseconds for a whole step of one trial."""
    steps = 200_000
    flags = f"--trials {TRIALS} --steps {steps} --engine reduced --threads 1"
    report = fastest_report(f"sgd --link hermite2 --dim {dim}", flags)
    return float(1e9 * report["seconds"] / (steps * TRIALS))


def peer_costs(law: str, dim: int) -> list[float]:
    steps, step = 200_000 // dim, 0.01 / dim
    task = (unit_rows(dim, 0), unit_rows(dim, 1), steps, step, law == "cube")
    seconds = [
        fastest(partial(with_numpy, *task), 3)[0],
        fastest(partial(with_numba, *task), 3)[0],
        min(fastest(partial(with_jax, *task, name), 3)[0] for name in ("threefry2x32", "rbg")),
    ]
    if law == "cube":
        seconds.append(fastest(partial(with_inline_generator, *task[:3], np.float32(step)), 3)[0])
    return [1e9 * time / (steps * dim * TRIALS) for time in seconds]


def in_turns(*costs: Callable[[], float | list[float]], rounds: int = 5) -> list[float]:
    """The least of each cost. They take turns, so that a slow spell meets them all."""
    table = [np.hstack([cost() for cost in costs]) for _ in range(rounds)]
    return list(map(float, np.min(table, axis=0)))


def main() -> None:
    columns = ("planted", "NumPy", "Numba", "JAX", "gain", "Numba, inline generator")
    heading("SGD: ns a coordinate a step", "inputs", "d", *columns)
    for law in ("gaussian", "cube"):
        for dim in (100, 1000):
            ours, *peers = in_turns(
                partial(planted_cost, "hermite2", law, dim), partial(peer_costs, law, dim)
            )
            inline = peers[3] if law == "cube" else ""
            row(law, dim, ours, *peers[:3], f"{min(peers[:3]) / ours:.1f}x", inline)
    heading("A whole Gaussian step, in ns", "engine", "d", "ns", "against the peer")
    usual, huge, *peers = in_turns(
        partial(reduced_cost, 1000),
        partial(reduced_cost, 10**6),
        partial(peer_costs, "gaussian", 1000),
    )
    row("fastest peer", 1000, 1000 * min(peers), "")
    row("reduced", 1000, usual, f"{1000 * min(peers) / usual:.0f}x")
    row("reduced", 10**6, huge, "")
    links = ("hermite2", "tanh", "t^3-3*t")
    heading("SGD by link, Gaussian inputs: ns a coordinate a step", "d", *links)
    for dim in (100, 1000):
        row(dim, *in_turns(*(partial(planted_cost, link, "gaussian", dim) for link in links)))


if __name__ == "__main__":
    main()
