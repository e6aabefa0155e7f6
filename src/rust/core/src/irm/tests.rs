//! The cached conditionals against the log joint written out directly.

use rand::{Rng, SeedableRng};
use rustc_hash::FxHashMap;
use statrs::function::beta::ln_beta;
use statrs::function::gamma::ln_gamma;

use super::gibbs::{sweep, Clusters};
use super::nodes::Nodes;
use super::split_merge::Regrouper;
use super::state::State;
use super::*;
use crate::control::Control;
use crate::graph::{Direction, Edges, Graph, Repeats};

/// `edges` random pairs. The larger `skew`, the more of them fall on the first few nodes.
fn random_graph(
    shape: Shape,
    sizes: [usize; 2],
    edges: usize,
    skew: i32,
    rng: &mut Generator,
) -> Graph {
    let mut end = |size: usize| 1 + (rng.random::<f64>().powi(skew) * size as f64) as i32;
    let (from, to): (Vec<_>, Vec<_>) = (0..edges).map(|_| (end(sizes[0]), end(sizes[1]))).unzip();
    let direction =
        if shape == Shape::Undirected { Direction::Undirected } else { Direction::Directed };
    let [sources, targets] = sizes;
    let repeats = Repeats::Sum;
    let edges = Edges { sources, targets, from: &from, to: &to, weight: None, direction, repeats };
    Graph::new(&edges, &crate::control::Control::default()).unwrap()
}

/// The part of the log likelihood that depends on the labels, from the cells alone.
fn direct_log_likelihood(state: &State, labels: &[Vec<u32>]) -> f64 {
    let (blocks, relation) = (&state.blocks[0], &state.model.relations[0]);
    let (undirected, corrected) =
        (relation.shape == Shape::Undirected, relation.is_degree_corrected());
    let [rows, columns] = relation.types.map(|node_type| &labels[node_type]);
    let sizes = [rows, columns].map(|labels| partition::cluster_sizes(labels).unwrap());
    let mut degrees = sizes.clone().map(|sizes| vec![0.0; sizes.len()]);
    let mut counts = FxHashMap::<_, [f64; 2]>::default();
    let links = relation.links.iter().chain(blocks.imputed.iter()).map(|cell| (0, cell));
    let missing = relation.missing.iter().filter(|_| !corrected).map(|cell| (1, cell));
    for (kind, (row, cell)) in links.chain(missing) {
        let (k, l) = (rows[row] as usize, columns[cell.node as usize] as usize);
        let (k, l) = if undirected { (k.min(l), k.max(l)) } else { (k, l) };
        counts.entry((cell.layer, k, l)).or_default()[kind] += cell.count;
        degrees[0][k] += cell.count;
        degrees[usize::from(!undirected)][l] += cell.count;
    }

    let mut total = 0.0;
    for (layer, k) in (0..2).flat_map(|layer| (0..sizes[0].len()).map(move |k| (layer, k))) {
        for l in if undirected { k } else { 0 }..sizes[1].len() {
            let (size, within) = (sizes[0][k], relation.is_one_mode() && k == l);
            let pairs = match (within, undirected, corrected) {
                (false, _, _) | (_, false, true) => size * sizes[1][l],
                (_, true, true) => size * size / 2.0,
                (_, true, false) => size * (size - 1.0) / 2.0,
                (_, false, false) => size * (size - 1.0),
            };
            let [links, missing] = counts.get(&(layer, k, l)).copied().unwrap_or_default();
            let [a, b] = if within { blocks.hyper.within } else { blocks.hyper.between };
            total += if relation.likelihood == Likelihood::Bernoulli {
                ln_beta(a + links, b + pairs - missing - links) - ln_beta(a, b)
            } else {
                ln_gamma(a + links) - ln_gamma(a) + a * b.ln()
                    - (a + links) * (b + pairs - missing).ln()
            };
        }
    }
    let weighted_sides = if corrected { relation.shape.side_count() } else { 0 };
    for (sizes, degrees) in sizes.iter().zip(&degrees).take(weighted_sides) {
        for (size, degree) in sizes.iter().zip(degrees).filter(|cluster| *cluster.0 > 0.0) {
            let total_gamma = size * blocks.hyper.gamma;
            total += degree * size.ln() + ln_gamma(total_gamma) - ln_gamma(total_gamma + degree);
        }
    }
    total
}

fn check_node(state: &mut State, node_type: usize, node: usize) {
    let mut labels = Vec::from_iter(state.partitions.iter().map(|p| p.labels.clone()));
    let (home, width) = (labels[node_type][node] as usize, state.partitions[node_type].width());
    let direct = Vec::from_iter((0..width as u32).map(|slot| {
        labels[node_type][node] = slot;
        direct_log_likelihood(state, &labels)
    }));
    let (mut nodes, mut scores) = (Nodes::new(state, node_type), vec![0.0; width]);
    nodes.select(node).unwrap();
    nodes.add_scores(&mut scores);
    nodes.lift();
    for slot in 0..width {
        let expected = direct[slot] - direct[home];
        let uncached = nodes.join_gain(slot) - nodes.join_gain(home);
        for found in [scores[slot] - scores[home], uncached] {
            assert!((found - expected).abs() < 1e-6, "slot {slot}: {found} is not {expected}");
        }
    }
    nodes.place(home);
}

/// Moves nodes for a long time without a full refresh, and then checks a hub and a leaf.
fn check_conditionals(n: usize, edges: usize, skew: i32, sweeps: usize) {
    let (control, rng) = (Control::default(), &mut Generator::seed_from_u64(1));
    for likelihood in [Likelihood::Bernoulli, Likelihood::Poisson, Likelihood::DegreeCorrected] {
        for shape in [Shape::Undirected, Shape::Directed, Shape::TwoMode] {
            let last = usize::from(shape == Shape::TwoMode);
            let sizes = [n, n / (1 + last)];
            let mut graph = |edges| random_graph(shape, sizes, edges, skew, rng);
            let layers =
                [(); 2].map(|()| Layer { links: graph(edges), missing: graph(edges / 20) });
            let mut relation = Relation::new(likelihood, [0, last], shape, false, &layers).unwrap();
            relation.separate_within = true;
            relation.fixed = Hyper::from_array([0.3, 7.0, 2.0, 0.5, 0.9].map(Some));
            let types = sizes[..=last].iter().map(|&size| {
                let given = (0..size as u32).map(|node| (node % 4 == 1).then_some(node / 4 % 11));
                NodeType { size, max_clusters: 30, given: given.collect(), alpha: Some(20.0) }
            });
            let model = Model::new(types.collect(), vec![relation]).unwrap();
            let start = Start::At(sizes[..=last].iter().map(|&size| vec![0; size]).collect(), None);
            let mut state = start.state(&model, 0, &control, rng).unwrap();
            for _ in 0..sweeps {
                let moves = |_, clusters: &mut dyn Clusters| {
                    sweep(clusters, 0.5, rng)?;
                    Regrouper::new(clusters)?.run(2.0, rng)
                };
                state.update_types(moves).unwrap();
            }
            check_node(&mut state, 0, 0);
            check_node(&mut state, last, sizes[1] - 1);
        }
    }
}

#[test]
fn cached_conditionals_are_right_on_large_graphs() {
    check_conditionals(5000, 15_000, 1, 10);
}

#[test]
fn cached_conditionals_are_right_on_dense_graphs() {
    check_conditionals(150, 40_000, 1, 100);
}

#[test]
fn cached_conditionals_are_right_around_hubs() {
    check_conditionals(600, 10_000, 6, 50);
}
