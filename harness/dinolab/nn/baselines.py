"""Networks that nobody trained, to compare learners with."""

from dinolab.nn.formats import Activation, Graph, Network, Node, RandomActions

# Keys of the `edges` inputs that the scripted baseline reads.
SPEED, LEFT, RIGHT, BOTTOM = -1, -4, -5, -7


def _node(key: int, activation: Activation, bias: float, *edges: tuple[int, float]) -> Node:
    return Node(key=key, activation=activation, aggregation="sum", bias=bias, response=1.0, edges=list(edges))


IDLE = Graph(kind="graph", recurrent=False, threshold=0.0, nodes=[])
RANDOM = RandomActions(kind="random", change=0.1)
# Jump when the middle of an obstacle is about 14 frames away; duck if it flies 25 pixels up or more.
SCRIPTED = Graph(
    kind="graph",
    recurrent=False,
    threshold=0.0,
    nodes=[
        _node(0, "clamped", 0.1, (SPEED, 0.45), (LEFT, -0.5), (RIGHT, -0.5)),
        _node(1, "clamped", -0.1, (BOTTOM, 1.0), (LEFT, -0.1)),
    ],
)

BASELINES: dict[str, Network] = {"idle": IDLE, "random": RANDOM, "scripted": SCRIPTED}
