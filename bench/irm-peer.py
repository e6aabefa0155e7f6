"""Times graph-tool's block models on one graph, in CPU seconds on one thread.

    irm-peer.py EDGES LABELS NODES DIRECTED MODEL TASK

EDGES has two node ids per line, counted from 0, and a weight. LABELS has one label per line.
MODEL is one of irm_gibbs(), and the weights are an edge covariate if it takes them. The task
"sweep" prints the time of one gibbs_sweep from those labels, and the number of blocks after it.
The task "fit" prints the time of minimize_blockmodel_dl and its number of blocks, and writes
LABELS. The task "nested" does the same for minimize_nested_blockmodel_dl and its lowest level.
"""
import os
import sys
import time
import warnings
from typing import Any, Callable

os.environ["OMP_NUM_THREADS"] = "1"
warnings.simplefilter("ignore")

import graph_tool.all as gt  # noqa: E402
import numpy as np  # noqa: E402

Options = dict[str, Any]


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    value = job()
    return time.process_time() - start, value


def state_options(graph: gt.Graph, weights: np.ndarray, model: str) -> Options:
    options: Options = {"deg_corr": model == "degree_corrected"}
    if model == "negative_binomial":
        options.update(recs=[graph.new_ep("int", vals=weights)], rec_types=["discrete-geometric"])
    elif model == "lognormal":
        logs = graph.new_ep("double", vals=np.log(weights))
        options.update(recs=[logs], rec_types=["real-normal"])
    return options


def time_sweep(graph: gt.Graph, options: Options, labels_path: str) -> tuple[float, gt.BlockState]:
    labels = graph.new_vp("int", vals=np.loadtxt(labels_path, dtype=int))
    state = gt.BlockState(graph, b=labels, **options)
    state.gibbs_sweep()
    sweeps = int(1 / timed(state.gibbs_sweep)[0]) + 1
    seconds, _ = timed(lambda: state.gibbs_sweep(niter=sweeps))
    return seconds / sweeps, state


def time_fit(graph: gt.Graph, options: Options, labels_path: str) -> tuple[float, gt.BlockState]:
    # The first state fills look-up tables, which is no part of a fit.
    gt.BlockState(graph, **options).entropy()
    seconds, state = timed(lambda: gt.minimize_blockmodel_dl(graph, state_args=options))
    np.savetxt(labels_path, state.get_blocks().a, fmt="%d")
    return seconds, state


def time_nested(
    graph: gt.Graph, options: Options, labels_path: str
) -> tuple[float, gt.BlockState]:
    gt.BlockState(graph, **options).entropy()
    seconds, nested = timed(lambda: gt.minimize_nested_blockmodel_dl(graph, state_args=options))
    state = nested.get_levels()[0]
    np.savetxt(labels_path, state.get_blocks().a, fmt="%d")
    return seconds, state


def main(
    edges_path: str, labels_path: str, nodes: str, directed: str, model: str, task: str
) -> None:
    gt.seed_rng(1)
    np.random.seed(1)
    edges = np.loadtxt(edges_path)
    graph = gt.Graph(directed=directed == "TRUE")
    graph.add_vertex(int(nodes))
    graph.add_edge_list(edges[:, :2].astype(int))
    job = {"sweep": time_sweep, "fit": time_fit, "nested": time_nested}[task]
    seconds, state = job(graph, state_options(graph, edges[:, 2], model), labels_path)
    print(seconds, state.get_nonempty_B(), gt.__version__.split()[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
