# The IRM written out densely, for enumerating the posterior of tiny inputs.

count_models <- c("bernoulli", "poisson", "degree_corrected")

# Every partition of n nodes, labelled by first appearance.
all_partitions <- function(n) {
  found <- list(1L)
  for (node in seq_len(n - 1)) {
    grown <- lapply(found, function(z) lapply(seq_len(max(z) + 1), function(label) c(z, label)))
    found <- unlist(grown, recursive = FALSE)
  }
  found
}

dense_log_prior <- function(z, alpha) {
  max(z) * log(alpha) + sum(lgamma(tabulate(z))) + lgamma(alpha) - lgamma(alpha + length(z))
}

# A matrix or array with NA for unobserved cells. `types` are the positions of the partitions of its
# rows, its columns and, if they are clustered, its layers.
dense_relation <- function(x, model = "bernoulli", directed = TRUE, loops = TRUE, types = c(1, 1)) {
  x <- array(x, c(dim(x), 1)[1:3])
  cells <- data.frame(arrayInd(seq_along(x), dim(x)), c(x))
  names(cells) <- c("i", "j", "layer", "x")
  cells <- cells[!is.na(cells$x) & (directed | cells$i <= cells$j) & (loops | cells$i != cells$j), ]
  list(cells = cells, model = model, directed = directed, types = types)
}

# Node weights from their prior, a row for each value of gamma.
dense_weights <- function(z, gamma) {
  draws <- matrix(pmax(stats::rgamma(length(gamma) * length(z), gamma), 1e-150), length(gamma))
  draws / (draws %*% (outer(z, z, "==") / tabulate(z)[z]))
}

# The hyperparameters may be vectors. With degree correction, each entry has its own random weights,
# so that the likelihood is their mean.
dense_log_likelihood <- function(relation, labels, hyper) {
  cells <- relation$cells
  z <- labels[relation$types]
  k <- z[[1]][cells$i]
  l <- z[[2]][cells$j]
  group <- if (length(z) == 3) z[[3]][cells$layer] else cells$layer
  block <- if (relation$directed) paste(k, l, group) else paste(pmin(k, l), pmax(k, l), group)
  if (!relation$model %in% count_models) {
    within <- relation$types[1] == relation$types[2] & k == l
    return(dense_blocks(cells$x, block, within, relation$model, hyper))
  }
  exposure <- matrix(1, 1, nrow(cells))
  if (relation$model == "degree_corrected") {
    rows <- dense_weights(z[[1]], hyper$gamma)
    columns <- if (relation$directed) dense_weights(z[[2]], hyper$gamma) else rows
    half <- ifelse(relation$directed | cells$i != cells$j, 1, 0.5)
    exposure <- rows[, cells$i] * columns[, cells$j] * rep(half, each = nrow(rows))
  }
  total <- c(log(pmax(exposure, 1e-300)) %*% cells$x) - sum(lfactorial(cells$x))
  for (own in split(seq_along(block), block)) {
    within <- relation$types[1] == relation$types[2] && k[own[1]] == l[own[1]]
    a <- (if (within) hyper$a_within) %||% hyper[["a"]]
    b <- (if (within) hyper$b_within) %||% hyper[["b"]]
    links <- sum(cells$x[own])
    pairs <- rowSums(exposure[, own, drop = FALSE])
    total <- total + if (relation$model == "bernoulli") {
      lbeta(a + links, b + pairs - links) - lbeta(a, b)
    } else {
      a * log(b) - lgamma(a) + lgamma(a + links) - (a + links) * log(b + pairs)
    }
  }
  total
}

# A relation may also be a function of the labels and the hyperparameters.
dense_log_joint <- function(relations, labels, hyper) {
  terms <- c(
    lapply(labels, dense_log_prior, hyper$alpha),
    lapply(relations, function(own) {
      if (is.function(own)) own(labels, hyper) else dense_log_likelihood(own, labels, hyper)
    })
  )
  Reduce(`+`, terms)
}

# A number for each row of labels that depends only on the partition.
partition_codes <- function(draws) {
  pairs <- utils::combn(ncol(draws), 2)
  together <- draws[, pairs[1, ], drop = FALSE] == draws[, pairs[2, ], drop = FALSE]
  c(together %*% 2^seq_len(ncol(pairs)))
}

state_codes <- function(draws) {
  Reduce(function(high, low) high * 2^16 + low, lapply(draws, partition_codes))
}

# All `states` with their `codes` and `probability`, and a `weight` for each entry of `hyper`.
dense_posterior <- function(relations, sizes, hyper, allowed = function(labels) TRUE) {
  partitions <- lapply(sizes, all_partitions)
  grid <- as.matrix(expand.grid(lapply(partitions, seq_along)))
  states <- lapply(seq_len(nrow(grid)), function(at) Map(`[[`, partitions, grid[at, ]))
  states <- Filter(allowed, states)
  joint <- do.call(cbind, lapply(states, function(z) exp(dense_log_joint(relations, z, hyper))))
  list(
    states = states, codes = vapply(states, function(z) state_codes(lapply(z, t)), 0),
    probability = colSums(joint) / sum(joint), weight = rowSums(joint) / sum(joint)
  )
}

# One chain with chosen moves: its `codes` and `trace`. `reading` and `prior` list arguments.
sample_tiny <- function(x, reading, prior, moves, sweeps) {
  model <- do.call(irm_model, c(list(do.call(irm_data, c(list(x), reading))), prior))
  settings <- irm_settings(model, sweeps, 100, 1, 1, switch(moves, gibbs = 0, split_merge = 3), 1)
  settings$gibbs <- moves != "split_merge"
  settings$seed <- sample.int(1e9, 1)
  runs <- run_irm(core_model(model), settings, irm_starts("one", model, 1), 1L, FALSE)
  list(
    codes = state_codes(lapply(runs[[1]]$draws, matrix, nrow = sweeps)),
    trace = new_trace(runs, model, settings)[-(1:100), ]
  )
}

expect_exact_draws <- function(exact, x, reading, prior, moves = c("gibbs", "split_merge"),
                               sweeps = 20000) {
  # Imputed cells slow the mixing.
  if (identical(reading$model, "degree_corrected")) sweeps <- 2 * sweeps
  for (move in moves) {
    run <- sample_tiny(x, reading, prior, move, sweeps)
    found <- match(run$codes, exact$codes)
    distance <- sum(abs(tabulate(found, length(exact$codes)) / sweeps - exact$probability)) / 2
    label <- paste("total variation with", move, "and", deparse1(reading))
    testthat::expect_lt(if (anyNA(found)) 1 else distance, 0.02, label = label)
  }
  invisible(run)
}

tiny_counts <- function(directed) {
  x <- rbind(c(2, 3, 1, 0), c(1, 0, 0, 0), c(0, 2, 0, 1), c(0, 0, 0, 1))
  if (directed) x else pmax(x, t(x))
}

hide_cells <- function(x, directed) {
  x[cbind(c(1, 2, 4), c(3, 4, 4))] <- NA
  if (!directed) x[is.na(t(x))] <- NA
  x
}

ari <- function(a, b) {
  igraph::compare(match(a, unique(a)), match(b, unique(b)), method = "adjusted.rand")
}

# A graph from the folder of public data, with the vertex attribute `label`.
shared_relation <- function(name, directed) {
  edges <- utils::read.delim(shared_data("relations", paste0(name, ".edges.tsv")))
  labels <- utils::read.delim(shared_data("relations", paste0(name, ".labels.tsv")))$label
  graph <- igraph::make_graph(c(t(edges)), n = length(labels), directed = directed)
  igraph::set_vertex_attr(graph, "label", value = labels)
}

# An undirected graph with these block sizes and link probabilities.
planted_graph <- function(sizes, probabilities) {
  graph <- igraph::sample_sbm(sum(sizes), probabilities, sizes)
  igraph::set_vertex_attr(graph, "label", value = rep(seq_along(sizes), sizes))
}

fit_ari <- function(graph, ...) {
  ari(irm_gibbs(graph, ...)$membership, igraph::V(graph)$label)
}

path_matrix <- rbind(c(0, 1, 0), c(1, 0, 1), c(0, 1, 0))
four_cliques <- kronecker(diag(4), matrix(1, 10, 10)) - diag(40)

# A fit with alpha = a = b = 1.
unit_fit <- function(x, ...) {
  irm_gibbs(x, ..., alpha = 1, a = 1, b = 1)
}
