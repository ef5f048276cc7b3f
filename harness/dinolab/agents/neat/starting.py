"""What both kinds of NEAT ask of a policy that a run starts from."""

from dinolab.agents.neat.outputs import under_rule
from dinolab.agents.neat.settings import GenomeSettings
from dinolab.agents.starting import require_settings, wrong_kind
from dinolab.nn.formats import Graph, Network
from dinolab.settings import Table


def _graph_of(network: Network) -> Graph:
    if network["kind"] != "graph":
        raise wrong_kind(network, "NEAT")
    return network


def settings_for(network: Network) -> Table:
    return {"neat": {"feed_forward": not _graph_of(network)["recurrent"]}}


def fitting_graph(network: Network, settings: GenomeSettings) -> Graph:
    graph = under_rule(_graph_of(network))
    # A graph whose nodes read only inputs is the same, recurrent or not.
    if any(source >= 0 for node in graph["nodes"] for source, _ in node["edges"]):
        require_settings("neat", settings, settings_for(network)["neat"])
    return graph
