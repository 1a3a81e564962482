"""Four families of sparse chains, written as Storm's explicit files with the label `a`."""

import random
from collections import Counter


def _random(states):
    """A ring, which makes it irreducible, and two random edges from each state."""
    rng = random.Random(0)
    for i in range(states):
        far = int(states * rng.random()), int(states * rng.random())
        # The second draw is that of a second label, which is not written.
        holds, _ = rng.random() < 0.3, rng.random()
        yield [((i + 1) % states, 50), (far[0], 30), (far[1], 20)], holds


def _tandem(states):
    """Two finite queues in series, uniformised, each at load 6/7."""
    side = round(states**0.5)
    for i in range(side**2):
        x, y = divmod(i, side)
        forward = i - side + 1 if x > 0 and y < side - 1 else i
        yield [(i + side * (x < side - 1), 30), (forward, 35), (i - (y > 0), 35)], x + y >= 10


def _grid(states):
    """A lazy walk on a square."""
    side = round(states**0.5)
    for i in range(side**2):
        x, y = divmod(i, side)
        ends = [i, i - side * (x > 0), i + side * (x < side - 1), i - (y > 0), i + (y < side - 1)]
        yield [(end, 20) for end in ends], 2 * x < side


def _network(states):
    """Three finite queues; the last sends some work back to the first. Its graph is a cube."""
    side = round(states ** (1 / 3))
    moves = {(1, 0, 0): 16, (-1, 1, 0): 28, (0, -1, 1): 28, (0, 0, -1): 20, (1, 0, -1): 8}
    for i in range(side**3):
        x, y, z = i // side**2, i // side % side, i % side
        steps = []
        for (dx, dy, dz), percent in moves.items():
            fits = all(0 <= length < side for length in (x + dx, y + dy, z + dz))
            steps.append((i + fits * ((dx * side + dy) * side + dz), percent))
        yield steps, x + y + z >= 10


FAMILIES = {"random": _random, "tandem": _tandem, "grid": _grid, "network": _network}


def write_chain(family, states, path):
    """Writes `path`, and the `.lab` file beside it. A square or a cube rounds the `states`."""
    with path.open("w") as steps, path.with_suffix(".lab").open("w") as labels:
        steps.write("dtmc\n")
        labels.write("#DECLARATION\ninit a\n#END\n")
        for state, (moves, holds) in enumerate(FAMILIES[family](states)):
            percents = Counter()
            for target, percent in moves:
                percents[target] += percent
            steps.writelines(f"{state} {to} {p / 100:.2f}\n" for to, p in sorted(percents.items()))
            if names := ["init"] * (state == 0) + ["a"] * holds:
                labels.write(f"{state} {' '.join(names)}\n")
    return path
