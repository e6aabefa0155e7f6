"""Times graph-tool's flat block model on one graph, in CPU seconds on one thread.

    irm-peer.py EDGES LABELS NODES DIRECTED CORRECTED TASK

EDGES has two node ids per line, counted from 0, and LABELS one label per line. The task "sweep"
prints the time of one gibbs_sweep from those labels, and the number of blocks after it. The task
"fit" prints the time of minimize_blockmodel_dl and its number of blocks, and writes LABELS.
"""
import os
import sys
import time
import warnings

os.environ["OMP_NUM_THREADS"] = "1"
warnings.simplefilter("ignore")

import graph_tool.all as gt  # noqa: E402
import numpy as np  # noqa: E402


def timed(job):
    start = time.process_time()
    value = job()
    return time.process_time() - start, value


def time_sweep(graph, corrected, labels_path):
    labels = graph.new_vp("int", vals=np.loadtxt(labels_path, dtype=int))
    state = gt.BlockState(graph, b=labels, deg_corr=corrected)
    state.gibbs_sweep()
    sweeps = int(1 / timed(state.gibbs_sweep)[0]) + 1
    seconds, _ = timed(lambda: state.gibbs_sweep(niter=sweeps))
    return seconds / sweeps, state


def time_fit(graph, corrected, labels_path):
    # The first state fills look-up tables, which is no part of a fit.
    gt.BlockState(graph, deg_corr=corrected).entropy()
    seconds, state = timed(
        lambda: gt.minimize_blockmodel_dl(graph, state_args={"deg_corr": corrected})
    )
    np.savetxt(labels_path, state.get_blocks().a, fmt="%d")
    return seconds, state


def main(edges_path, labels_path, nodes, directed, corrected, task):
    gt.seed_rng(1)
    np.random.seed(1)
    graph = gt.Graph(directed=directed == "TRUE")
    graph.add_vertex(int(nodes))
    graph.add_edge_list(np.loadtxt(edges_path, dtype=int))
    job = {"sweep": time_sweep, "fit": time_fit}[task]
    seconds, state = job(graph, corrected == "TRUE", labels_path)
    print(seconds, state.get_nonempty_B(), gt.__version__.split()[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
