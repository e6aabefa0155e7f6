"""Clusters an edge file with markov_clustering, and prints the seconds taken. See mcl-peers.R."""

import sys
import time
from pathlib import Path

import markov_clustering
from scipy.sparse import csr_matrix


def read_graph(path: Path) -> tuple[list[str], csr_matrix]:
    ids: dict[str, int] = {}
    rows, columns, weights = [], [], []
    for line in path.read_text().splitlines():
        source, target, *weight = line.split("\t")
        rows.append(ids.setdefault(source, len(ids)))
        columns.append(ids.setdefault(target, len(ids)))
        weights.append(float(weight[0]) if weight else 1.0)
    matrix = csr_matrix((weights, (rows, columns)), shape=(len(ids), len(ids)))
    return list(ids), matrix.maximum(matrix.T)


def main(edge_file: Path, cluster_file: Path) -> None:
    start = time.perf_counter()
    names, matrix = read_graph(edge_file)
    clusters = markov_clustering.get_clusters(markov_clustering.run_mcl(matrix))
    print(time.perf_counter() - start)

    # Clusters can overlap or leave nodes out. Each node goes to its first, or stays alone.
    lines, left = [], set(range(len(names)))
    for cluster in [*clusters, *((node,) for node in range(len(names)))]:
        members = left.intersection(cluster)
        left -= members
        if members:
            lines.append("\t".join(names[node] for node in members) + "\n")
    cluster_file.write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
