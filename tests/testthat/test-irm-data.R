shape_of <- function(x, ...) {
  relation <- irm_data(x, ...)$relations[[1]]
  paste0(relation$shape, if (relation$loops) "+loops")
}

test_that("direction, loops and modes follow the input", {
  expect_equal(shape_of(path_matrix), "undirected")
  expect_equal(shape_of(path_matrix + diag(3)), "undirected+loops")
  expect_equal(shape_of(path_matrix + diag(3), loops = FALSE, directed = TRUE), "directed")
  expect_equal(shape_of(upper.tri(diag(3))), "directed")
  expect_equal(shape_of(replace(path_matrix, 3, NA)), "directed")
  expect_equal(shape_of(matrix(1, 2, 3)), "two_mode+loops")
  expect_equal(shape_of(path_edges), "undirected")
  expect_equal(shape_of(igraph::make_ring(3, directed = TRUE, mutual = TRUE)), "directed")
  expect_equal(shape_of(igraph::make_full_bipartite_graph(2, 2)), "two_mode+loops")
})

test_that("every form of a graph has one log joint", {
  z <- c(1, 1, 2, 2, 3, 3)
  graph <- igraph::graph_from_data_frame(triangle_edges, directed = FALSE)
  sparse <- igraph::as_adjacency_matrix(graph)
  forms <- list(graph, sparse, Matrix::forceSymmetric(sparse), as.matrix(sparse) > 0)
  for (model in c(count_models, "negative_binomial")) {
    expected <- irm_log_joint(triangle_edges, z, model = model)
    for (x in forms) expect_equal(irm_log_joint(x, z, model = model), expected)
    named <- rev(stats::setNames(z, letters[1:6]))
    expect_equal(irm_log_joint(triangle_edges[7:1, ], named, model = model), expected)
  }
  looped <- sparse + Matrix::Diagonal(6)
  expect_equal(irm_log_joint(looped, z, loops = FALSE), irm_log_joint(graph, z))
})

test_that("an asymmetric matrix is not silently mirrored", {
  x <- replace(path_matrix, 3, 1)
  dimnames(x) <- rep(list(c("100%s", "b", "{x}")), 2)
  error <- expect_error(irm_gibbs(x, directed = FALSE), class = "flowblocks_error_input")
  expect_match(conditionMessage(error), "Cell [1, 3] (100%s-{x})", fixed = TRUE)
  expect_match(conditionMessage(error), "directed = TRUE", fixed = TRUE)
})

test_that("weights are presence for the Bernoulli model, and counts for the others", {
  z <- c(1, 1, 2)
  expect_message(found <- irm_log_joint(2.5 * path_matrix, z), class = "flowblocks_message_weights")
  expect_equal(found, expect_silent(irm_log_joint(path_matrix, z)))
  twice <- edges_of("a-b b-a b-c:2")
  expected <- irm_log_joint(2 * path_matrix, z, model = "poisson")
  expect_equal(irm_log_joint(twice, z, model = "poisson"), expected)
  multigraph <- igraph::make_graph(c(1, 2, 1, 2, 2, 3, 2, 3), directed = FALSE)
  expect_equal(irm_log_joint(multigraph, z, model = "poisson"), expected)
  expect_message(irm_log_joint(multigraph, z), class = "flowblocks_message_weights")
  expect_error(irm_gibbs(edges_of("a-b b-c:0.5"), model = "poisson"), "b-c",
               class = "flowblocks_error_input")
})

test_that("pairs in `missing` are like NA cells, whatever they held", {
  x <- pmin(tiny_counts(FALSE), 1)
  z <- c(1, 2, 2, 1)
  expected <- irm_log_joint(hide_cells(x, FALSE), z)
  expect_equal(irm_log_joint(x, z, missing = cbind(c(3, 1, 2, 4), c(1, 3, 4, 4))), expected)
  dimnames(x) <- rep(list(letters[1:4]), 2)
  expect_equal(irm_log_joint(x, z, missing = edges_of("a-c d-b d-d")[1:2]), expected)
  expect_error(irm_log_joint(x, z, missing = cbind("a", "{z}")), "{z}", fixed = TRUE)
  expect_error(irm_log_joint(x, z, missing = cbind(1, 5)), "position from 1 to 4")
  expect_error(irm_gibbs(data.frame(2:3, 1:2), missing = cbind(1, 2)), "as.character")
})

test_that("a two-mode fit lists rows and then columns, or a bipartite graph's own vertices", {
  set.seed(1)
  x <- kronecker(rbind(c(1, 0, 1), c(0, 1, 1)), matrix(1, 8, 6))[-1, ]
  dimnames(x) <- list(paste0("r", 1:15), paste0("c", 1:18))
  fit <- irm_gibbs(x, 50, 20)
  expect_equal(fit$rows, stats::setNames(rep(2:1, 7:8), rownames(x)))
  expect_equal(fit$columns, stats::setNames(rep(1:3, each = 6), colnames(x)))
  expect_equal(fit$membership, stats::setNames(c(fit$rows, fit$columns + 2L), unlist(dimnames(x))))
  expect_equal(colnames(irm_draws(fit, "columns")), colnames(x))
  expect_equal(unname(round(block_matrix(fit))), rbind(c(0, 1, 1), c(1, 0, 1)))
  expect_equal(round(predict(fit, cbind(c("r1", "r15"), "c1"))), c(1, 0))

  cells <- which(x == 1, arr.ind = TRUE)
  graph <- igraph::make_bipartite_graph(rep(c(FALSE, TRUE), dim(x)), c(t(cells) + c(0, 15)))
  order <- sample(33)
  shuffled <- igraph::permute(graph, order)
  found <- irm_gibbs(shuffled, 50, 20)
  expect_equal(ari(found$membership[order], fit$membership), 1)
  expect_equal(irm_log_joint(shuffled, found$membership), irm_log_joint(x, fit, 1, 1, 1))
})

test_that("lists and arrays are matched by node name", {
  x <- array(c(pmin(tiny_counts(TRUE), 1), diag(4)[, 4:1]), c(4, 4, 2))
  dimnames(x) <- list(letters[1:4], letters[1:4], c("likes", "pays"))
  z <- c(1, 2, 1, 2)
  expected <- dense_log_joint(list(dense_relation(x)), list(z), list(alpha = 1, a = 1, b = 1))
  expect_equal(irm_log_joint(x, z), expected)
  expect_equal(irm_log_joint(list(x[, , 1], x[c(2, 1, 4, 3), c(2, 1, 4, 3), 2]), z), expected)
  pays <- edges_of("d-a a-d c-b b-c")
  expect_equal(irm_log_joint(list(pays, x[, , 1]), z, directed = TRUE), expected)
  expect_equal(
    irm_log_joint(x, z, missing = data.frame("a", "d", "pays")),
    irm_log_joint(replace(x, cbind(1, 4, 2), NA), z)
  )
  expect_equal(
    irm_log_joint(x, z, missing = cbind(1, 4)), irm_log_joint(replace(x, cbind(1, 4, 1:2), NA), z)
  )
  mixed <- irm_data(list(x[, , 1], pays))$relations
  expect_equal(unname(vapply(mixed, `[[`, "", "shape")), c("directed", "undirected"))

  expect_error(irm_gibbs(list(x[, , 1], x[-1, -1, 2])), "4 and 3 nodes")
  expect_error(irm_gibbs(list(x[, , 1], edges_of("a-e"))), "the node e")
  expect_error(irm_gibbs(list(x[, , 1], x[, -1, 2])), "irm_relation")
  expect_error(irm_gibbs(list()), "no relations", class = "flowblocks_error_input")
})

test_that("each relation of a fit can be asked for", {
  set.seed(2)
  inside <- four_cliques[1:20, 1:20]
  outside <- 1 - inside - diag(20)
  features <- cbind(u = rep(1:0, each = 10), v = 1, w = rep(1:0, each = 10))
  fit <- irm_gibbs(list(
    irm_relation(list(a = inside, b = outside, c = inside), "person", cluster_relations = TRUE),
    has = irm_relation(features, "person", "feature")
  ), 50, 20)
  expect_equal(fit$types$relations$membership, c(a = 1, b = 2, c = 1))
  expect_equal(unname(round(block_matrix(fit, "b"))), 1 - diag(2))
  pairs <- data.frame(c(1, 1, 11), c(2, 2, 1), c("a", "b", "has"))
  expect_equal(round(predict(fit, pairs)), c(1, 0, 0))
  expect_equal(round(predict(fit, data.frame(11, "v"), relation = "has")), 1)
  expect_error(predict(fit, cbind(1, 2)), "3 columns")
  expect_output(print(fit), "2 clusters of feature")
})

test_that("the labels of two-mode data are matched by name", {
  x <- kronecker(rbind(c(1, 0, 1), c(0, 1, 1)), matrix(1, 4, 3))
  rows <- rep(1:2, each = 4)
  columns <- rep(1:3, each = 3)
  expected <- irm_log_joint(x, list(rows, columns))
  mixed <- c(1, 5, 2, 6, 3, 7, 4, 8)
  # With the second prefix, rows and columns share names.
  for (prefix in c("c", "r")) {
    dimnames(x) <- list(paste0("r", 1:8), paste0(prefix, 1:9))
    labels <- stats::setNames(c(rows, columns), unlist(dimnames(x)))
    expect_equal(irm_log_joint(x[mixed, ], labels), expected)
    fit <- irm_vb(x, given = list(rows, columns), starts = 1)
    expect_equal(irm_log_joint(x[mixed, ], fit, 1, 1, 1), expected)
  }
  colnames(x) <- paste0("c", 1:9)
  expect_equal(irm_log_joint(x, rev(stats::setNames(labels, unlist(dimnames(x))))), expected)
  set.seed(1)
  draws <- irm_draws(irm_gibbs(x, 5, 0, 1, given = c(r1 = "a", r2 = "b")))
  expect_true(all(draws[, "r1"] != draws[, "r2"]))
})

test_that("a fit prints the numbers of pairs that its model saw", {
  set.seed(1)
  shown <- function(x, ...) format_relations(irm_gibbs(x, 1, 0, 1, ...))[1]
  x <- replace(path_matrix, c(3, 7), NA)
  expect_match(shown(x), "2 edges, 1 unobserved$")
  expect_match(shown(x, directed = TRUE), "4 edges, 2 unobserved$")
  hidden <- rbind(c(1, 2), c(2, 1), c(3, 3))
  expect_match(shown(x + diag(3), loops = FALSE, missing = hidden), "1 edge, 2 unobserved$")
  expect_match(shown(edges_of("a-b b-a b-c c-a:0")), "2 edges$")
})

test_that("undirected graphs in a list share one prior, whatever their classes", {
  graph <- igraph::make_graph(c(1, 2, 2, 3), directed = FALSE)
  draws <- function(x) withr::with_seed(1, irm_draws(irm_gibbs(x, 20, 5, 1, missing = cbind(1, 3))))
  expect_identical(draws(list(path_matrix, graph)), draws(list(graph, graph)))
})

test_that("modularity leaves out the links that are hidden", {
  set.seed(21)
  for (directed in c(FALSE, TRUE)) {
    x <- 1 * (random_adjacency(30, within = 0.7, directed = directed) > 0)
    diag(x) <- 0
    hidden <- which(x > 0, arr.ind = TRUE)[seq(1, 100, by = 4), ]
    seen <- replace(x, rbind(hidden, if (!directed) hidden[, 2:1]), 0)
    for (fit in list(irm_gibbs(x, 5, 5, 1, missing = hidden), irm_vb(x, missing = hidden))) {
      expected <- outer(rowSums(seen), colSums(seen)) / sum(seen)
      same <- outer(fit$membership, fit$membership, "==")
      expect_equal(fit$modularity, sum((seen - expected)[same]) / sum(seen))
    }
  }
})

test_that("a start without labels for the clustered relations says so", {
  expect_refusal(
    irm_gibbs(list(roads, roads), init = rep(1, 7), cluster_relations = TRUE),
    "`init` has no labels for the type \"relations\".*Give a list", "argument"
  )
})
