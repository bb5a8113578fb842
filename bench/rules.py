"""Each update rule, and a two-layer student, beside Numba and JAX in float32."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numba
import numpy as np
from common import fastest, fastest_report, heading, row

from sgd import TRIALS, Floats, in_turns, unit_rows

F = np.float32
ONE, TWO, THREE, HALF = F(1), F(2), F(3), F(0.5)
NORM, ROOT_HALF, ERF_SLOPE = F(6**-0.5), F(0.5**0.5), F((2 / math.pi) ** 0.5)
BATCH, DECAY = 16, F(2000)
CORRELATION = "--loss correlation"
GENERATORS = ("threefry2x32", "rbg")
Gradient = Callable[[Any, Any, Any, Any], Any]


def gradients(tanh: Any) -> dict[str, Gradient]:
    """Each rule's g(a, y, r2, d) on the teacher hermite3. Smoothing is in its closed form."""

    def square(a: Any, y: Any, r2: Any, d: Any) -> Any:
        return TWO * (NORM * a * (a * a - THREE) - y) * THREE * NORM * (a * a - ONE)

    def correlation(a: Any, y: Any, r2: Any, d: Any) -> Any:
        return -TWO * y * THREE * NORM * (a * a - ONE)

    def reuse(a: Any, y: Any, r2: Any, d: Any) -> Any:
        fit = tanh(a)
        fit = tanh(a - y * (ONE - fit * fit) * r2 / d)
        return TWO * y * (ONE - fit * fit)

    def smoothing(a: Any, y: Any, r2: Any, d: Any) -> Any:
        spread = d**HALF * ((r2 - TWO * a * a) / (d - ONE) - ONE)
        return -TWO * y * THREE * NORM * (a * a - ONE + spread)

    def transform(a: Any, y: Any, r2: Any, d: Any) -> Any:
        return TWO * tanh(THREE * y)

    return {
        "batch": square,
        "correlation": correlation,
        "schedule": square,
        "reuse": reuse,
        "smoothing": smoothing,
        "transform": transform,
    }


FLAGS = {
    "batch": f"--batch {BATCH}",
    "correlation": CORRELATION,
    "schedule": f"--schedule 1/(1+t/{DECAY:.0f})",
    "reuse": f"{CORRELATION} --student -tanh(t) --reuse",
    "smoothing": "--smoothing auto",
    "transform": f"{CORRELATION} --student -t --label-transform tanh(3*t)",
}


def batch_of(rule: str) -> int:
    return BATCH if rule == "batch" else 1


def numba_rule(rule: str) -> Any:
    gradient = numba.njit(fastmath=True, inline="always")(gradients(np.tanh)[rule])
    batch, decays = batch_of(rule), rule == "schedule"

    @numba.njit(fastmath=True)
    def loop(thetas: Floats, truths: Floats, steps: int, step: F, rng: Any) -> None:
        dim = thetas.shape[1]
        x, total = np.empty(dim, F), np.zeros(dim, F)
        for trial in range(len(thetas)):
            theta, truth = thetas[trial].copy(), truths[trial]
            for t in range(steps):
                size = step / (ONE + F(t) / DECAY) if decays else step / F(batch)
                keep, c = ONE, F(0)
                for member in range(batch):
                    for i in range(dim):
                        x[i] = rng.standard_normal()
                    a = z = energy = F(0)
                    for i in range(dim):
                        a += x[i] * theta[i]
                        z += x[i] * truth[i]
                        energy += x[i] * x[i]
                    c = size * gradient(a, NORM * z * (z * z - THREE), energy - a * a, F(dim))
                    keep += c * a
                    if member < batch - 1:
                        for i in range(dim):
                            total[i] += c * x[i]
                energy = F(0)
                for i in range(dim):
                    theta[i] = keep * theta[i] - c * x[i]
                    if batch > 1:
                        theta[i] -= total[i]
                        total[i] = 0
                    energy += theta[i] * theta[i]
                theta *= ONE / np.sqrt(energy)
            thetas[trial] = theta

    return loop


def jax_rule(rule: str) -> Any:
    gradient, batch = gradients(jnp.tanh)[rule], batch_of(rule)

    @partial(jax.jit, static_argnums=2)
    def scan(theta: Any, truth: Any, steps: int, step: F, key: Any) -> Any:
        def advance(theta: Any, turn: Any) -> tuple[Any, None]:
            x = jax.random.normal(turn[0], (batch, *theta.shape))
            a, z, energy = ((x * v).sum(2, keepdims=True) for v in (theta, truth, x))
            g = gradient(a, NORM * z * (z * z - 3), energy - a * a, F(theta.shape[1]))
            size = step / (1 + turn[1] / DECAY) if rule == "schedule" else step
            theta = theta - size * (g * (x - a * theta)).mean(0)
            return theta / jnp.linalg.norm(theta, axis=1, keepdims=True), None

        return jax.lax.scan(advance, theta, (jax.random.split(key, steps), jnp.arange(steps)))[0]

    return scan


@numba.njit(fastmath=True)
def numba_two_layer(starts: Floats, _: Floats, steps: int, step: F, rng: Any) -> None:
    """The teacher's directions are the first two axes, as Gaussian inputs allow."""
    dim = starts.shape[1]
    x = np.empty(dim, F)
    for trial in range(len(starts)):
        first, second = starts[trial], HALF * starts[trial][::-1]
        for _step in range(steps):
            for i in range(dim):
                x[i] = rng.standard_normal()
            a = b = F(0)
            for i in range(dim):
                a += first[i] * x[i]
                b += second[i] * x[i]
            error = math.erf(ROOT_HALF * a) + math.erf(ROOT_HALF * b)
            error -= math.erf(ROOT_HALF * x[0]) + math.erf(ROOT_HALF * x[1])
            size = TWO * step * ERF_SLOPE * F(error)
            a, b = size * np.exp(-HALF * a * a), size * np.exp(-HALF * b * b)
            for i in range(dim):
                first[i] -= a * x[i]
                second[i] -= b * x[i]


@partial(jax.jit, static_argnums=2)
def jax_two_layer(first: Any, second: Any, steps: int, step: F, key: Any) -> Any:
    def advance(units: Any, key: Any) -> tuple[Any, None]:
        x = jax.random.normal(key, first.shape)
        inputs = (units * x).sum(2, keepdims=True)
        error = jax.lax.erf(ROOT_HALF * inputs).sum(0)
        error -= jax.lax.erf(ROOT_HALF * x[:, :2]).sum(1, keepdims=True)
        return units - 2 * step * ERF_SLOPE * error * jnp.exp(-inputs * inputs / 2) * x, None

    return jax.lax.scan(advance, jnp.stack([first, second]), jax.random.split(key, steps))[0]


def peer_costs(peers: tuple[Any, Any], batch: int, dim: int) -> list[float]:
    """Nanoseconds for each sample of each trial."""
    steps = 200_000 // dim // batch
    task = (unit_rows(dim, 0), unit_rows(dim, 1), steps, F(0.001 / dim))
    rng = np.random.Generator(np.random.SFC64(0))

    def with_jax(generator: str) -> None:
        peers[1](*task, jax.random.key(0, impl=generator)).block_until_ready()

    seconds = [
        fastest(partial(peers[0], *task, rng), 2)[0],
        min(fastest(partial(with_jax, name), 2)[0] for name in GENERATORS),
    ]
    return [1e9 * time / (steps * batch * TRIALS) for time in seconds]


def planted_cost(rule: str, engine: str, dim: int) -> float:
    samples = 4_000_000 // dim if engine == "full" else 400_000
    job = f"sgd --link hermite3 --step {0.001 / dim} {FLAGS.get(rule)}"
    if rule == "two-layer":
        job = "two-layer --teacher erf(z1/sqrt(2))+erf(z2/sqrt(2)) --records 2"
    flags = f"--dim {dim} --trials {TRIALS} --steps {samples // batch_of(rule)} --engine {engine}"
    report = fastest_report(job, flags, "--no-predict --threads 1")
    return float(1e9 * report["seconds"] / (samples * TRIALS))


def main() -> None:
    columns = ("Numba", "JAX", "full", "gain", "reduced", "gain")
    heading("Update rules: ns for each sample of each trial", "rule", "d", *columns)
    for rule in [*FLAGS, "two-layer"]:
        peers = (numba_two_layer, jax_two_layer)
        if rule in FLAGS:
            peers = (numba_rule(rule), jax_rule(rule))
        for dim in (100, 1000):
            *others, full, reduced = in_turns(
                partial(peer_costs, peers, batch_of(rule), dim),
                partial(planted_cost, rule, "full", dim),
                partial(planted_cost, rule, "reduced", dim),
                rounds=3,
            )
            best = min(others)
            row(rule, dim, *others, full, f"{best / full:.1f}x", reduced, f"{best / reduced:.0f}x")


if __name__ == "__main__":
    main()
