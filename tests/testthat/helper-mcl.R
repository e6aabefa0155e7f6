# Exact MCL in dense R: the flow matrix after each iteration.
dense_mcl <- function(adjacency, iterations, inflation = 2, expansion = 2, loops = "max") {
  rescale <- function(m) sweep(m, 2, colSums(m), "/")
  m <- t(adjacency)
  if (!isFALSE(loops)) {
    diag(m) <- 0
    diag(m) <- if (loops == "max") apply(m, 2, max) else loops
  }
  diag(m)[colSums(m) == 0] <- 1
  step <- function(m, iteration) rescale(Reduce(`%*%`, rep(list(m), expansion))^inflation)
  Reduce(step, seq_len(iterations), rescale(m), accumulate = TRUE)[-1]
}

# Weights are continuous, so nothing is tied.
random_adjacency <- function(n, groups = 3, within = 0.5, between = 0.03, directed = FALSE) {
  group <- sample.int(groups, n, replace = TRUE)
  chance <- ifelse(outer(group, group, "=="), within, between)
  x <- (stats::runif(n * n) < chance) * stats::runif(n * n, 0.2, 1)
  if (!directed) x[lower.tri(x)] <- t(x)[lower.tri(x)]
  x
}

# Up to 60 named nodes, from scattered to dense.
any_adjacency <- function(directed = FALSE, prefix = "n") {
  n <- sample(2:60, 1)
  x <- random_adjacency(n, sample.int(5, 1), stats::runif(1, 0.1, 0.9), 0.02, directed)
  diag(x) <- 0
  dimnames(x) <- rep(list(paste0(prefix, seq_len(n))), 2)
  x
}

# Crowded enough for the panel kernel, and for sampling.
crowded_graph <- function(n, degree = 12) {
  from <- rep(seq_len(n), degree / 2)
  near <- (from + sample.int(40, length(from), replace = TRUE)) %% n + 1
  to <- ifelse(stats::runif(length(from)) < 0.2, sample.int(n, length(from), TRUE), near)
  data.frame(from = from, to = to, weight = round(stats::runif(length(from), 0.2, 1), 4))
}

local_abc <- function(edges, envir = parent.frame()) {
  testthat::skip_if_not_installed("withr")
  path <- withr::local_tempfile(.local_envir = envir)
  writeLines(do.call(paste, c(edges, sep = "\t")), path)
  path
}
