# What must hold on any graph, tried on random ones. A failure names its seed.

for_seeds <- function(property, count = 20) {
  for (seed in seq_len(count)) {
    set.seed(seed)
    property(paste("seed", seed))
  }
}

# The same graph in each form. The table's first rows, of weight 0, list the nodes in order.
forms_of <- function(x, directed) {
  listed <- which(x > 0 & (directed | upper.tri(x)), arr.ind = TRUE)
  listed <- listed[sample.int(nrow(listed)), , drop = FALSE]
  ids <- rownames(x)
  table <- data.frame(
    from = c(ids, ids[listed[, 1]]), to = c(ids, ids[listed[, 2]]),
    weight = c(numeric(nrow(x)), x[listed])
  )
  general <- methods::as(Matrix::Matrix(x, sparse = TRUE, doDiag = FALSE), "generalMatrix")
  forms <- list(
    table = table, factors = as.data.frame(as.list(table), stringsAsFactors = TRUE),
    igraph = igraph::graph_from_data_frame(table[-seq_along(ids), ], directed, ids),
    columns = general, rows = methods::as(general, "RsparseMatrix"),
    triplets = methods::as(general, "TsparseMatrix"), dense = Matrix::Matrix(x, sparse = FALSE)
  )
  c(forms, if (!directed) list(triangle = Matrix::forceSymmetric(general)))
}

# Labels by first appearance, so that equal partitions are identical.
canonical <- function(membership) match(membership, unique(membership))

any_inflation <- function() sample(c(1.4, 2, 3, 6), 1)

test_that("every form of a graph gives the same clusters, scores, log joint and draws", {
  for_seeds(count = 8, function(info) {
    directed <- stats::runif(1) < 0.5
    x <- ceiling(100 * any_adjacency(directed))
    labels <- sample.int(4, nrow(x), replace = TRUE)
    model <- sample(c("poisson", "degree_corrected"), 1)
    results <- function(form) {
      set.seed(1)
      fit <- suppressWarnings(
        irm_gibbs(form, 3, 1, 1, model = model, directed = directed),
        classes = "flowblocks_warning_spread"
      )
      list(
        unclass(mcl(form, directed = directed))[c("membership", "modularity", "history")],
        partition_scores(form, labels, directed = directed),
        irm_log_joint(form, labels, model = model, directed = directed), irm_draws(fit)
      )
    }
    expected <- results(x)
    forms <- forms_of(x, directed)
    for (name in names(forms)) {
      expect_equal(results(forms[[name]]), expected, info = paste(info, name))
    }
  })
})

test_that("relabelling nodes or clusters leaves the log joint alone", {
  for_seeds(function(info) {
    x <- ceiling(3 * any_adjacency(directed = stats::runif(1) < 0.5))
    n <- nrow(x)
    diag(x) <- stats::rbinom(n, 1, sample(c(0, 0.3), 1))
    labels <- sample.int(5, n, replace = TRUE)
    prior <- stats::rexp(3)
    nodes <- sample.int(n)
    renamed <- sample.int(1000, 5)[labels]
    for (model in c("bernoulli", "poisson", "degree_corrected")) {
      log_joint <- function(x, labels, ...) {
        suppressMessages(irm_log_joint(x, labels, prior[1], prior[2], prior[3], model = model, ...))
      }
      expect_equal(log_joint(x[nodes, nodes], renamed[nodes]), log_joint(x, labels), info = info)
      expect_equal(
        log_joint(x[nodes, ], list(renamed[nodes], labels), two_mode = TRUE),
        log_joint(x, list(labels, labels), two_mode = TRUE), info = info
      )
    }
  })
})

test_that("relabelling nodes relabels the clusters of mcl()", {
  for_seeds(function(info) {
    directed <- stats::runif(1) < 0.3
    x <- any_adjacency(directed)
    inflation <- any_inflation()
    nodes <- sample.int(nrow(x))
    # Splitting treats a tied node alike in any order.
    clusters <- function(x) mcl(x, inflation, directed = directed, overlap = "split")$membership
    shuffled <- clusters(x[nodes, nodes])
    expect_identical(canonical(shuffled), canonical(clusters(x)[nodes]), info = info)
  })
})

test_that("scaling the weights changes nothing in mcl()", {
  for_seeds(function(info) {
    x <- any_adjacency()
    inflation <- any_inflation()
    fit <- mcl(x, inflation)
    for (scale in c(1e-300, 1e-40, 1 / 3, 1e40, 1e308)) {
      scaled <- mcl(x * scale, inflation)
      expect_identical(scaled$membership, fit$membership, info = paste(info, scale))
      expect_equal(scaled$modularity, fit$modularity, info = paste(info, scale))
    }
  })
})

test_that("a disjoint union clusters as its parts do, however their nodes are interleaved", {
  for_seeds(function(info) {
    parts <- lapply(letters[1:3], function(prefix) {
      any_adjacency(prefix = prefix) * 10^stats::runif(1, -20, 20)
    })
    inflation <- any_inflation()
    apart <- unlist(lapply(1:3, function(at) 1000 * at + mcl(parts[[at]], inflation)$membership))
    union <- Matrix::bdiag(parts)
    nodes <- rank(sample(rep(1:3, vapply(parts, nrow, 0L))), ties.method = "first")
    together <- mcl(union[nodes, nodes], inflation)$membership
    expect_identical(canonical(together), canonical(apart[nodes]), info = info)
  })
})

test_that("the same holds on graphs that are large enough to be pruned", {
  for_seeds(count = 2, function(info) {
    edges <- crowded_graph(1500)
    found <- mcl(edges)$membership
    shuffled <- mcl(edges[sample.int(nrow(edges)), ])$membership
    expect_lte(partition_distance(found, shuffled[names(found)]), 0.001, label = info)
    expect_identical(mcl(edges, weights = edges$weight * 1e30)$membership, found, info = info)
    union <- mcl(rbind(crowded_graph(300) + 2000, edges))$membership
    expect_identical(canonical(union[names(found)]), canonical(found), info = info)
  })
})
