"""Generated groups of many shapes, and clouds that have none."""

import numpy as np


def shapes(seed):
    """By name, points and their plainly separated groups; -1 is noise."""
    random = np.random.default_rng(seed)
    normal, uniform = random.normal, random.uniform

    def arc(rows, radius, start=0.0, end=2 * np.pi, blur=0.05, at=(0, 0)):
        turns = uniform(start, end, rows)
        return radius * np.column_stack([np.cos(turns), np.sin(turns)]) + normal(
            at, blur, (rows, 2)
        )

    def packed(count, columns, gap, rows):
        centers, box = [], gap * count ** (1 / columns)
        while len(centers) < count:
            center, box = uniform(0, box, columns), box * 1.001
            centers += [center] * all(np.linalg.norm(center - other) >= gap for other in centers)
        return [center + normal(size=(rows, columns)) for center in centers]

    def spiral(turn):
        along = np.sqrt(uniform(4, 150, 700))
        return along[:, None] * np.column_stack([np.cos(along + turn), np.sin(along + turn)])

    def wave(height):
        x = uniform(0, 12, 1200)
        return np.column_stack([x, np.sin(x) + height]) + normal(0, 0.06, (1200, 2))

    flat = [np.pad(arc(500, 1), ((0, 0), (0, 1))) + normal(0, 0.04, (500, 3)) for _ in range(2)]
    parts = {
        "moons": [arc(300, 1, 0, np.pi, 0.07), arc(300, 1, np.pi, 2 * np.pi, 0.07, (1, 0.5))],
        "rings": [arc(500 * ring, ring, blur=0.08) for ring in (1, 2, 3)],
        "four circles": [arc(600, 1, blur=0.02, at=(x, y)) for x in (0, 3) for y in (0, 3)],
        "chain links": [flat[0], flat[1][:, [0, 2, 1]] + (1, 0, 0)],
        "spirals": [spiral(turn) + normal(0, 0.25, (700, 2)) for turn in (0, np.pi)],
        "waves": [wave(1.3 * place) for place in range(3)],
        "stripes": [uniform(0, 1, (1500, 2)) * (20, 1) + (0, 1.4 * place) for place in range(3)],
        "squares": [
            uniform((x, y), (x + 1, y + 1), (250, 2)) for x in (0, 1.25) for y in (0, 1.25)
        ],
        "30 blobs": packed(30, 2, 5.5, 100),
        "small blobs": packed(3, 2, 7, 30),
        "blobs in 10 columns": packed(5, 10, 7, 80),
        "blobs in 50 columns": packed(3, 50, 9, 100),
        "one column": [normal(center, 1, (200, 1)) for center in (0, 6, 13)],
        "sheared": [part @ [[0.6, -0.6], [-0.4, 0.8]] for part in packed(3, 2, 8, 300)],
        "dense and sparse": [normal(0, 0.3, (100, 2)), normal((6, 4), 1.5, (100, 2))],
        "unbalanced": [
            normal(at, 1, (rows, 2)) for at, rows in (((0, 0), 2000), ((9, 0), 150), ((0, 10), 60))
        ],
        "ring in noise": [arc(600, 1, blur=0.1), arc(900, 3, blur=0.1)],
    }
    for name, groups in parts.items():
        points, truth = np.vstack(groups), np.repeat(range(len(groups)), list(map(len, groups)))
        if "noise" in name:
            points, truth = (
                np.vstack([points, uniform(-4, 4, (120, 2))]),
                np.append(truth, [-1] * 120),
            )
        order = random.permutation(len(points))
        yield name, points[order], truth[order]


def clouds(seed, sizes=(150, 500, 3000), widths=(1, 2, 3, 5, 10, 20)):
    """By name, normal, uniform and skewed noise."""
    random = np.random.default_rng(seed)
    for rows in sizes:
        for columns in widths:
            for make in (random.normal, random.uniform, random.lognormal):
                yield f"{make.__name__} {rows} × {columns}", make(size=(rows, columns))
