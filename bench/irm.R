# irm_gibbs() beside graph-tool, in CPU seconds on one thread. The real graphs are in the folder
# FLOWBLOCKS_DATA, and are left out where it is absent.
#
#   Rscript bench/irm.R [sweep] [weights] [cold] [scale] [seeds] [spread]

library(flowblocks)
options(flowblocks.threads = 1)

# Equal blocks in shuffled order, with 70% of the edges drawn inside them.
planted <- function(nodes, blocks, edges) {
  set.seed(1)
  label <- rep_len(seq_len(blocks), nodes)
  from <- sample.int(nodes, edges, replace = TRUE)
  fellow <- label[from] + blocks * (sample.int(nodes %/% blocks, edges, replace = TRUE) - 1)
  to <- ifelse(stats::runif(edges) < 0.7, fellow, sample.int(nodes, edges, replace = TRUE))
  place <- sample.int(nodes)
  graph <- igraph::make_graph(rbind(place[from], place[to]), n = nodes, directed = FALSE)
  igraph::set_vertex_attr(igraph::simplify(graph), "label", value = label[order(place)])
}

real_graphs <- function(directed) {
  folder <- file.path(Sys.getenv("FLOWBLOCKS_DATA"), "relations")
  graphs <- Map(function(name, directed) {
    path <- Sys.glob(file.path(folder, paste0(name, ".edges.tsv*")))
    if (length(path) == 0) {
      return(message(name, " is not in the folder FLOWBLOCKS_DATA."))
    }
    graph <- igraph::make_graph(t(utils::read.delim(path)), directed = directed)
    for (labels in Sys.glob(file.path(folder, paste0(name, ".labels.tsv")))) {
      igraph::V(graph)$label <- utils::read.delim(labels)$label[seq_len(igraph::vcount(graph))]
    }
    igraph::simplify(graph, remove.loops = FALSE)
  }, names(directed), directed)
  Filter(Negate(is.null), graphs)
}
directed_graphs <- c(polblogs = TRUE, "email-Eu-core" = TRUE, "wiki-Vote" = TRUE)

cpu <- function(expression) sum(system.time(expression)[c("user.self", "sys.self")])

ari <- function(labels, graph) {
  igraph::compare(match(labels, unique(labels)), igraph::V(graph)$label, "adjusted.rand")
}

peer <- function(graph, model, task, labels = 1) {
  files <- tempfile(c("edges", "labels"))
  weights <- if (igraph::is_weighted(graph)) igraph::E(graph)$weight else 1
  edges <- cbind(igraph::as_edgelist(graph, FALSE) - 1, weights)
  write(sprintf("%.17g", t(edges)), files[1], 3)
  write(as.integer(labels - 1), files[2], 1)
  flags <- c(igraph::is_directed(graph), model)
  arguments <- c("bench/irm-peer.py", files, as.integer(igraph::vcount(graph)), flags, task)
  printed <- strsplit(system2("/usr/bin/python3", shQuote(arguments), stdout = TRUE), " ")[[1]]
  list(
    seconds = as.numeric(printed[1]), blocks = as.integer(printed[2]), version = printed[3],
    labels = scan(files[2], quiet = TRUE)
  )
}

# One sweep from where a fit ended, with its update of the hyperparameters. Set-up is taken off.
sweep_seconds <- function(graph, fit, model, sweeps, split_merge = 0) {
  run <- function(count) {
    cpu(irm_gibbs(graph, 1, count, 1, model = model, init = fit, split_merge = split_merge,
                  max_clusters = fit$types[[1]]$max_clusters, progress = FALSE))
  }
  (run(sweeps) - run(0)) / sweeps
}

show <- function(title, rows) {
  cat("\n", title, "\n", sep = "")
  print(do.call(rbind, rows), digits = 3, row.names = FALSE)
}

compare_sweeps <- function(graphs, model, caps = Inf) {
  rows <- Map(function(graph, name, cap) {
    set.seed(1)
    fit <- irm_gibbs(graph, 1, 50, 1, model = model, max_clusters = cap, progress = FALSE)
    theirs <- peer(graph, model, "sweep", irm_draws(fit))
    sweeps <- ceiling(15 / theirs$seconds)
    ours <- sweep_seconds(graph, fit, model, sweeps)
    data.frame(
      graph = name, blocks = max(irm_draws(fit)), peer_blocks = theirs$blocks,
      peer_ms = 1000 * theirs$seconds, ms = 1000 * ours, ratio = theirs$seconds / ours,
      ms_with_split_merge = 1000 * sweep_seconds(graph, fit, model, sweeps, NULL)
    )
  }, graphs, names(graphs), caps)
  show(paste("One sweep from the same partition:", model), rows)
  cat("Geometric mean:", round(exp(mean(log(vapply(rows, `[[`, 0, "ratio")))), 1), "\n")
}

bench_sweep <- function() {
  graphs <- c(real_graphs(c(directed_graphs, cora = FALSE)), list(planted = planted(2e4, 50, 2e5)))
  for (model in c("bernoulli", "degree_corrected")) compare_sweeps(graphs, model)
}

# Weights are three times as large within a planted block, a camp or a department. A fit has at
# most as many clusters as those, or 10 for the two camps.
bench_weights <- function() {
  graphs <- c(real_graphs(directed_graphs[1:2]), list(
    planted_1200 = planted(1200, 3, 12000), planted_1000 = planted(1e3, 10, 1e4),
    planted_5000 = planted(5e3, 25, 1e5), planted_20000 = planted(2e4, 50, 2e5)
  ))
  caps <- vapply(graphs, function(graph) length(unique(igraph::V(graph)$label)), 0)
  caps[names(caps) == "polblogs"] <- 10
  draws <- list(
    negative_binomial = function(mean) 1 + stats::rnbinom(length(mean), 1, mu = mean),
    lognormal = function(mean) stats::rlnorm(length(mean), log(mean))
  )
  for (model in names(draws)) {
    set.seed(1)
    compare_sweeps(lapply(graphs, function(graph) {
      ends <- matrix(igraph::V(graph)$label[igraph::as_edgelist(graph)], ncol = 2)
      weights <- draws[[model]](ifelse(ends[, 1] == ends[, 2], 6, 2))
      igraph::set_edge_attr(graph, "weight", value = weights)
    }), model, caps)
  }
}

bench_cold <- function() {
  graph <- planted(2e4, 50, 2e5)
  seconds <- cpu(fit <- irm_gibbs(graph, progress = FALSE))
  theirs <- peer(graph, "bernoulli", "fit")
  show(paste("The default call on 20,000 planted nodes, beside graph-tool", theirs$version), list(
    data.frame(
      seconds, ari = ari(fit$membership, graph), peer_seconds = theirs$seconds,
      peer_ari = ari(theirs$labels, graph), ratio = theirs$seconds / seconds
    )
  ))
}

bench_scale <- function() {
  rows <- lapply(c(2e4, 2e5), function(nodes) {
    graph <- planted(nodes, 100, 10 * nodes)
    seconds <- cpu(fit <- irm_gibbs(graph, 20, 30, 1, progress = FALSE))
    sweep <- sweep_seconds(graph, fit, "bernoulli", 4e6 / nodes)
    peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
    data.frame(
      nodes = as.integer(nodes), cold_seconds = seconds, ari = ari(fit$membership, graph),
      ns_per_edge_and_sweep = 1e9 * sweep / igraph::ecount(graph),
      process_peak_mb = as.numeric(gsub("[^0-9]", "", peak)) / 1024
    )
  })
  show("100 planted blocks", rows)
}

# How far the co-clustering probabilities of two default runs differ.
bench_seeds <- function() {
  small <- c("football", "french-blogs", "worm-neurons", "worm-metabolism", "novel-characters")
  undirected <- stats::setNames(logical(6), c(small, "cora"))
  graphs <- real_graphs(c(undirected, directed_graphs[1]))
  rows <- Map(function(graph, name) {
    seconds <- cpu(fits <- lapply(1:2, function(seed) {
      set.seed(seed)
      irm_gibbs(graph, progress = FALSE)
    }))
    pairs <- upper.tri(diag(igraph::vcount(graph)))
    p <- vapply(fits, function(fit) coclustering(fit)[pairs], numeric(sum(pairs)))
    found <- irm_diagnostics(fits[[1]])
    data.frame(
      graph = name, seconds = seconds / 2, chains = fits[[1]]$settings$chains, agree = found$agree,
      stated_error = found$error[["mean"]],
      difference = mean(abs(p[, 1] - p[, 2])[pmax(p[, 1], p[, 2]) > 0.1]),
      percent_overconfident = 100 * mean(p[, 2:1][p > 0.9] < 0.5)
    )
  }, graphs, names(graphs))
  show("Two seeds", rows)
}

# The SD of the chains' mean log joints, over the SD within a chain.
bench_spread <- function() {
  graphs <- real_graphs(directed_graphs[1:2])
  rows <- Map(function(graph, name) {
    chains <- unlist(recursive = FALSE, lapply(1:2, function(seed) {
      set.seed(seed)
      trace <- irm_gibbs(graph, effort = 6, progress = FALSE)$trace
      split(trace$log_joint[!trace$warmup], trace$chain[!trace$warmup])
    }))
    between <- stats::sd(vapply(chains, mean, 0))
    within <- sqrt(mean(vapply(chains, stats::var, 0)))
    data.frame(graph = name, chains = length(chains), between, within, ratio = between / within)
  }, graphs, names(graphs))
  show("At an effort of 6", rows)
}

parts <- list(
  sweep = bench_sweep, weights = bench_weights, cold = bench_cold, scale = bench_scale,
  seeds = bench_seeds, spread = bench_spread
)
chosen <- commandArgs(trailingOnly = TRUE)
for (part in if (length(chosen) > 0) chosen else names(parts)) parts[[part]]()
