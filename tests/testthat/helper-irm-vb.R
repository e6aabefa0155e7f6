# Variational Bayes written out densely. `q` is a list of one soft membership, or of the rows' and
# the columns'. `x` is NA where a cell is not modelled, as in an undirected graph's lower triangle.

# The expected links and pairs of each block.
dense_counts <- function(x, q, undirected) {
  lapply(list(links = replace(x, is.na(x), 0), pairs = 1 * !is.na(x)), function(cells) {
    if (length(q) == 2) {
      return(t(q[[1]]) %*% cells %*% q[[2]])
    }
    own <- diag(cells)
    counts <- t(q[[1]]) %*% (cells - diag(own)) %*% q[[1]] + diag(c(own %*% q[[1]]), ncol(q[[1]]))
    if (undirected) (counts + t(counts) * upper.tri(counts)) * !lower.tri(counts) else counts
  })
}

# `a` and `b` may be matrices, with a value for each block.
dense_block_terms <- function(x, q, undirected, a, b) {
  counts <- dense_counts(x, q, undirected)
  sum(lbeta(a + counts$links, b + counts$pairs - counts$links) - lbeta(a, b))
}

dense_stick_terms <- function(q, alpha) {
  sizes <- colSums(q)
  sum(utils::head(lbeta(1 + sizes, alpha + sum(sizes) - cumsum(sizes)) - lbeta(1, alpha), -1))
}

# A node's new share of a cluster follows the log joint with the node wholly in that cluster.
dense_vb_update <- function(x, q, type, node, undirected, alpha, a, b) {
  joint <- apply(diag(ncol(q[[type]])), 1, function(sure) {
    q[[type]][node, ] <- sure
    dense_block_terms(x, q, undirected, a, b) + dense_stick_terms(q[[type]], alpha)
  })
  proportions(exp(joint - max(joint)))
}

dense_vb_sweep <- function(x, q, ...) {
  for (type in seq_along(q)) {
    for (node in seq_len(nrow(q[[type]]))) {
      q[[type]][node, ] <- dense_vb_update(x, q, type, node, ...)
    }
  }
  q
}

# The mean of three sweeps from labels that are sorted by size.
dense_vb <- function(x, labels, undirected, alpha, a, b) {
  q <- lapply(labels, function(z) diag(max(z))[z, ])
  mean <- 0
  for (step in 1:3) {
    q <- dense_vb_sweep(x, q, undirected, alpha, a, b)
    mean <- Map(function(sum, soft) sum + soft / 3, mean, q)
  }
  mean
}

three_vb_sweeps <- function(x, labels, ...) {
  suppressWarnings(
    irm_vb(x, init = labels, warmup = 0, max_iter = 3, tolerance = 1e-9, ...),
    classes = "flowblocks_warning_convergence"
  )
}

# Columns in an order that does not depend on their labels.
by_mass <- function(soft) {
  unname(soft[, order(colSums(soft)), drop = FALSE])
}
