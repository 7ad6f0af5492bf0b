"""Each rule as it is stated, in plain NumPy, to hold the fast paths to."""

from fractions import Fraction
from itertools import combinations

import numpy as np


def squares(points, point):
    total = np.zeros(len(points))
    for column in range(points.shape[1]):
        total += (points[:, column] - point[column]) ** 2
    return total


def distances(points, point):
    return np.sqrt(squares(points, point))


def manhattan(points, point):
    return np.abs(points - point).cumsum(axis=1)[:, -1]


def haversine(places, place):
    """In km, between (latitude, longitude) in degrees."""
    (lat, lon), (own_lat, own_lon) = np.radians(places).T, np.radians(place)
    share = np.sin((lat - own_lat) / 2) ** 2
    share += np.cos(lat) * np.cos(own_lat) * np.sin((lon - own_lon) / 2) ** 2
    return 2 * 6371.0088 * np.arcsin(np.sqrt(share))


def _ranking(apart):
    """Squares can order two rows whose rounded Euclidean distances tie."""
    return squares if apart is distances else apart


def plain_mean(rows):
    return rows.mean(axis=0)


def exact_mean(rows):
    """Correctly rounded, so that ties fall the same way however a sum is arranged."""
    if (rows == np.round(rows)).all() and np.abs(rows).sum() < 2**53:
        return plain_mean(rows)
    return np.array([float(sum(map(Fraction, column)) / len(rows)) for column in rows.T.tolist()])


def nearest(points, centers, apart=distances):
    labels, least = np.zeros(len(points), int), np.full(len(points), np.inf)
    for index, center in enumerate(centers):
        closer = (square := _ranking(apart)(points, center)) < least
        labels[closer], least[closer] = index, square[closer]
    return labels


def compact(labels):
    return np.unique(labels, return_inverse=True)[1]


def threshold(points, threshold, apart=distances):
    rows, labels = [0], [0]
    for row in range(1, len(points)):
        if apart(points[rows], points[row]).min() > threshold:
            labels.append(len(rows))
            rows.append(row)
        else:
            labels.append(_ranking(apart)(points[rows], points[row]).argmin())
    return np.array(labels)


def maximin(points, mu, rule="pairwise", start="farthest", mean=exact_mean, apart=distances):
    rank, root = _ranking(apart), np.sqrt if apart is distances else float
    rows = [rank(points, mean(points)).argmax() if start == "farthest" else 0]
    least, accepted, pairs = rank(points, points[rows[0]]), [], []
    while (distance := root(least.max())) > 0:
        if accepted and rule == "pairwise" and not distance > mu * np.mean(pairs):
            break
        if accepted and rule == "history" and not distance >= mu * np.mean(accepted):
            break
        row = least.argmax()
        accepted.append(distance)
        pairs.extend(apart(points[rows], points[row]))
        rows.append(row)
        least = np.minimum(least, rank(points, points[row]))
    return nearest(points, points[rows], apart)


def kmeans(points, centers, max_iter=300, mean=exact_mean):
    centers, before = np.array(centers, float), None
    for _ in range(max_iter):
        labels = nearest(points, centers)
        if np.array_equal(labels, before):
            break
        far = np.sqrt(((points - centers[labels]) ** 2).cumsum(axis=1)[:, -1])
        for empty in sorted(set(range(len(centers))) - set(labels.tolist())):
            row = np.where(np.bincount(labels)[labels] > 1, far, -1).argmax()
            labels[row] = empty
        before = labels
        centers = np.array([mean(points[labels == each]) for each in range(len(centers))])
    return compact(nearest(points, centers))


def _at(values, changes, position):
    values = dict(values)
    for change in changes:
        values |= change["values"] if change["at"] <= position else {}
    return values


def _kept(labels, clusters, min_size):
    sizes = np.bincount(labels, minlength=clusters)
    return np.flatnonzero(sizes >= min_size).tolist() or [sizes.argmax()]


def isodata(points, centers, changes=(), mean=exact_mean, **given):
    centers, iteration = np.array(centers, float), 1
    while iteration <= (now := _at({"gamma": 0.5, **given}, changes, iteration))["iterations"]:
        labels = nearest(points, centers)
        groups = [points[labels == each] for each in _kept(labels, len(centers), now["min_size"])]
        means, count, k = [mean(group) for group in groups], len(groups), now["k"]
        centers = means
        if iteration < now["iterations"] and (count <= k / 2 or (iteration % 2 and count < 2 * k)):
            centers = _split(groups, means, now, mean)
        if len(centers) == count:
            centers = _merge([len(group) for group in groups], means, now)
        iteration += 1
    centers = np.array(centers)
    centers = centers[_kept(nearest(points, centers), len(centers), now["min_size"])]
    return compact(nearest(points, centers))


def _split(groups, means, now, mean):
    spreads = [mean(distances(g, z)[:, None])[0] for g, z in zip(groups, means, strict=True)]
    overall = sum(len(g) * Fraction(d) for g, d in zip(groups, spreads, strict=True))
    overall = float(overall / sum(map(len, groups)))
    centers = []
    for group, center, spread in zip(groups, means, spreads, strict=True):
        deviations = np.sqrt(mean((group - center) ** 2))
        loose = spread > overall and len(group) > 2 * (now["min_size"] + 1)
        if deviations.max() > now["split_sd"] and (len(groups) <= now["k"] / 2 or loose):
            offset = np.eye(len(center))[deviations.argmax()] * now["gamma"] * deviations.max()
            centers += [center + offset, center - offset]
        else:
            centers.append(center)
    return centers


def _pairs(centers):
    """(squared distance, lower, higher), nearest first."""
    table = [squares(np.array(centers), center) for center in centers]
    return sorted((table[a][b], a, b) for a, b in combinations(range(len(centers)), 2))


def _merge(sizes, centers, now):
    centers, used = list(centers), set()
    for square, a, b in _pairs(centers):
        allowed = len(used) < 2 * now["max_merges"] and not used & {a, b}
        if allowed and np.sqrt(square) < now["merge_distance"]:
            used |= {a, b}
            centers[a] = (sizes[a] * centers[a] + sizes[b] * centers[b]) / (sizes[a] + sizes[b])
            centers[b] = None
    return [center for center in centers if center is not None]


def forel(points, radius, mean=exact_mean, apart=distances):
    labels, remaining, cluster = np.full(len(points), -1), np.arange(len(points)), 0
    while len(remaining):
        rows, held = points[remaining], None
        center = rows[0]
        while not np.array_equal(inside := apart(rows, center) <= radius, held):
            held, center = inside, mean(rows[inside])
        labels[remaining[held]] = cluster
        remaining, cluster = remaining[~held], cluster + 1
    return labels


def pulsar(
    points, r_min, r_max, n_min, n_max, delta, max_oscillations, mean=exact_mean, apart=distances
):
    labels, remaining, cluster = np.full(len(points), -1), np.arange(len(points)), 0
    while len(remaining):
        rows = points[remaining]
        center, held = rows[0], np.arange(len(rows)) == 0
        radius, turns, last_change = (r_min + r_max) / 2, 0, 0
        for _ in range(1000):
            ball = apart(rows, center) <= radius
            size, settled = ball.sum(), not ball.any() or np.array_equal(ball, held)
            if size:
                held, center = ball, mean(rows[ball])
            new = radius
            if size < n_min:
                new = min(radius + delta / (1 + turns), r_max)
            elif size > n_max and (turns < max_oscillations or not settled):
                new = max(radius - delta / (1 + turns), r_min)
            if settled and new == radius:
                break
            if change := np.sign(new - radius):
                turns, last_change = turns + (change == -last_change), change
            radius = new
        if held.sum() >= n_min:
            labels[remaining[held]], cluster = cluster, cluster + 1
        remaining = remaining[~held]
    return labels


def sequential(points, start_clusters, cycles=None, changes=(), **given):
    centers = list(points[:start_clusters])
    weights = [1] * len(centers)

    def absorb(index, point, weight):
        mean = (weights[index] * centers[index] + weight * point) / (weights[index] + weight)
        centers[index] = np.where(centers[index] == point, point, mean)
        weights[index] += weight

    def coarsen(now):
        while len(centers) > 1:
            array = np.array(centers)
            table = ((array[:, None] - array) ** 2).cumsum(axis=2)[:, :, -1]
            table[np.tril_indices(len(array))] = np.inf
            a, b = divmod(table.argmin(), len(array))
            if not np.sqrt(table[a, b]) < now["merge_distance"]:
                return
            absorb(a, centers.pop(b), weights.pop(b))

    coarsen(given)
    coarsen(now := _at(given, changes, 0))
    for learnt, point in enumerate(points[start_clusters:][:cycles], 1):
        square = squares(np.array(centers), point)
        if np.sqrt(square.min()) > now["max_distance"]:
            centers.append(point)
            weights.append(1)
        else:
            absorb(square.argmin(), point, 1)
        coarsen(now)
        if now != (now := _at(given, changes, learnt)):
            coarsen(now)
    return compact(nearest(points, centers))


def dbscan(points, radius, least, measure=distances):
    apart = np.array([measure(points, point) for point in points])
    core = (apart <= radius).sum(axis=1) >= least
    owners = np.full(len(points), -1)
    for row in np.flatnonzero(core):
        waiting = [row] if owners[row] < 0 else []
        while waiting:
            owners[linked := waiting.pop()] = row
            waiting += np.flatnonzero(core & (owners < 0) & (apart[linked] <= radius)).tolist()
    for row in np.flatnonzero(~core):
        nearest = np.where(core, apart[row], np.inf).argmin()
        if core[nearest] and apart[row, nearest] <= radius:
            owners[row] = owners[nearest]
    numbers = {owner: n for n, owner in enumerate(dict.fromkeys(owners[owners >= 0].tolist()))}
    return [numbers.get(owner, -1) for owner in owners.tolist()]


def knn(points, codes, point, k, apart=distances):
    """The rows that vote, and the class that wins."""
    lengths = apart(points, point)
    voters = np.flatnonzero(lengths <= np.sort(lengths)[k - 1])
    votes = {code: lengths[voters[codes[voters] == code]] for code in np.unique(codes[voters])}
    return voters, min(votes, key=lambda code: (-len(votes[code]), votes[code].min(), code))
