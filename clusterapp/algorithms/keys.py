"""The keys of `Step.facts` and `Step.curve`, which name the columns of the steps table.

Each is made once, so that the thousands of steps in a trace share it.
"""

from functools import cache, lru_cache

from clusterapp.messages import Term, term

ACCEPTED = term("accepted")
ACCURACY = term("accuracy")
BALL = term("ball")
BAR = term("bar")
BEST_J = term("best J")
CENTRES = term("centres")
CENTRES_ADDED = term("centres added")
CLOSEST_PAIR = term("closest pair")
CLUSTER = term("cluster")
CLUSTERS = term("clusters")
CORE_DISTANCE = term("core distance")
DISTANCE = term("distance")
DROPPED = term("dropped")
FARTHEST_NEIGHBOUR = term("farthest neighbour")
HEIGHT = term("height")
ITERATION = term("iteration")
LOG_LIKELIHOOD = term("log-likelihood")
MERGED = term("merged")
MOVE = term("move")
NEAREST_CENTRE = term("nearest centre")
NEIGHBOURS = term("neighbours")
NEXT_RADIUS = term("next radius")
OSCILLATIONS = term("oscillations")
PREDICTED = term("predicted")
PROBABILITY = term("probability")
RADIUS = term("radius")
ROUND = term("round")
ROW = term("row")
ROWS = term("rows")
ROWS_CHANGED = term("rows changed")
SHIFT = term("shift")
SPLIT = term("split")
STABILITY = term("stability")
STAGE = term("stage")
TYPICAL_DISTANCE = term("typical distance")


@cache
def cluster_size(number: int) -> Term:
    return term("size of cluster {number}", number=number)


@cache
def cluster_spread(number: int) -> Term:
    return term("D of cluster {number}", number=number)


@cache
def cluster_deviation(number: int) -> Term:
    return term("s of cluster {number}", number=number)


@cache
def center_move(number: int) -> Term:
    return term("move of centre {number}", number=number)


@cache
def center_weight(number: int) -> Term:
    return term("weight of centre {number}", number=number)


@cache
def center_distance(number: int) -> Term:
    return term("distance to centre {number}", number=number)


@lru_cache
def row_distance(number: int) -> Term:
    return term("distance to row {number}", number=number)


@lru_cache
def row_to_centers(number: int) -> Term:
    return term("row {number} to each centre", number=number)
