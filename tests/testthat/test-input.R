triangle_graph <- igraph::graph_from_data_frame(triangle_edges[1:2], directed = FALSE)
triangle_matrix <- igraph::as_adjacency_matrix(triangle_graph, sparse = FALSE)

# The adjacency matrix that the core sees.
seen_matrix <- function(x, ...) {
  network <- as_network(x, ...)
  arcs <- network_arcs(network)
  seen <- matrix(0, network$n, network$n, dimnames = list(network$names, network$names))
  replace(seen, cbind(arcs$from, arcs$to), arcs$weight)
}

test_that("every form of two triangles gives the same fit", {
  sparse <- methods::as(Matrix::Matrix(triangle_matrix, sparse = TRUE), "generalMatrix")
  adjacency <- expand.grid(type = c("both", "upper", "lower"), sparse = c(TRUE, FALSE))
  forms <- c(
    list(
      triangle_matrix, triangle_matrix > 0, as.table(triangle_matrix), sparse, sparse > 0,
      methods::as(sparse, "TsparseMatrix"), methods::as(sparse, "RsparseMatrix"),
      methods::as(sparse, "nMatrix"), Matrix::forceSymmetric(sparse, "L"), Matrix::triu(sparse),
      Matrix::Matrix(triangle_matrix, sparse = FALSE), triangle_graph, triangle_edges,
      data.frame(lapply(triangle_edges[1:2], factor))
    ),
    Map(igraph::as_adjacency_matrix, list(triangle_graph),
        type = as.character(adjacency$type), sparse = adjacency$sparse)
  )
  for (x in forms) {
    fit <- mcl(x)
    expect_identical(fit$membership, c(a = 1L, b = 1L, c = 1L, d = 2L, e = 2L, f = 2L))
    expect_equal(fit$modularity, 5 / 14)
  }
  numbers <- data.frame(lapply(triangle_edges[1:2], match, letters))
  expect_equal(groups_of(mcl(numbers)), c("123", "456"))
  skip_if_not_installed("tidygraph")
  expect_equal(groups_of(mcl(tidygraph::as_tbl_graph(triangle_graph))), c("abc", "def"))
})

test_that("a sparse graph is never made dense", {
  pairs <- Matrix::sparseMatrix(seq(1, 2e5, 2), seq(2, 2e5, 2), dims = c(2e5, 2e5))
  expect_equal(mcl(pairs)$membership, rep(1:1e5, each = 2))
  expect_equal(mcl(Matrix::Diagonal(2e5))$membership, 1:2e5)
})

test_that("node names survive exactly, in igraph's order", {
  ids <- data.frame(from = c(100000, 2^53, 0.1, -0), to = c(3L, 100000L, 7L, 0L))
  expect_equal(mcl(ids)$names, c("100000", "9007199254740992", "0.1", "0", "3", "7"))
  expect_equal(mcl(data.frame(a = 1e5, b = "100000"))$names, "100000")
  expect_length(mcl(data.frame(a = 0.1 + 0.2, b = 0.3))$names, 2)
  expect_equal(mcl(data.frame(a = factor(c("z", "y")), b = c("x", "z")))$names, c("z", "y", "x"))
  numbered <- igraph::set_vertex_attr(igraph::make_ring(2), "name", value = c(1e5, 2e5))
  expect_equal(mcl(numbered)$names, c("100000", "200000"))

  latin1 <- iconv("caf\u00e9", "UTF-8", "latin1")
  expect_equal(mcl(data.frame(a = c(latin1, "NA"), b = c("", "caf\u00e9")))$vcount, 3)
})

test_that("an edge list keeps the largest weight of a repeated pair, and igraph adds them", {
  edges <- edges_of("a-b:1 b-a:4 a-b:2 b-c:1 c-b:1")
  weights <- function(x, ...) seen_matrix(x, ...)[cbind(c("a", "b", "b"), c("b", "a", "c"))]
  expect_equal(weights(edges), c(4, 4, 1))
  expect_equal(weights(edges, directed = TRUE), c(2, 4, 1))
  expect_equal(weights(igraph::graph_from_data_frame(edges, directed = FALSE)), c(7, 7, 2))
  expect_equal(weights(igraph::graph_from_data_frame(edges), directed = TRUE), c(3, 4, 1))
  expect_equal(weights(igraph::graph_from_data_frame(edges), directed = FALSE), c(4, 4, 1))

  set.seed(6)
  random <- data.frame(from = sample(8, 90, TRUE), to = sample(8, 90, TRUE), w = runif(90))
  largest <- tapply(random$w, lapply(random[1:2], factor, 1:8), max, default = 0)
  nodes <- as.character(1:8)
  expect_equal(seen_matrix(random)[nodes, nodes], pmax(largest, t(largest)), ignore_attr = TRUE)
})

test_that("columns take their roles, and `weights` overrides them", {
  weight <- function(x, ...) seen_matrix(x, ...)["a", "b"]
  edges <- data.frame(to = "a", weight = "b", score = 2, WEIGHT = 3)
  expect_equal(weight(edges), 3)
  expect_equal(weight(edges[1:3]), 2)
  expect_equal(weight(data.frame("a", "b", kind = "road", score = 2)), 2)
  expect_equal(weight(edges, weights = "score"), 2)
  expect_equal(weight(edges, weights = 9), 9)
  expect_equal(weight(edges, weights = NA), 1)

  graph <- igraph::graph_from_data_frame(data.frame("a", "b", score = 2, weight = 3))
  expect_equal(weight(graph), 3)
  expect_equal(weight(graph, weights = "score"), 2)
  expect_equal(weight(graph, weights = NA), 1)
  expect_equal(weight(5 * triangle_matrix, weights = NA), 1)
})

test_that("an asymmetric input is mirrored, and the fit says so", {
  fit <- mcl(triangle_matrix * upper.tri(triangle_matrix))
  expect_true(fit$mirrored)
  expect_output(print(fit), "mirrored by the larger weight")
  expect_false(mcl(triangle_matrix)$mirrored)
})

test_that("a bad weight is named with its edge", {
  causes <- c("-1" = "negative", "NA" = "missing", "NaN" = "missing", "Inf" = "infinite")
  for (weight in names(causes)) {
    edges <- edges_of(paste0("b-c a-b:", weight, " c-d"))
    cause <- paste(causes[[weight]], "weight", weight)
    expect_refusal(mcl(edges), paste("a-b (edge 2 of `x`) has the", cause), fixed = TRUE)
    expect_refusal(mcl(igraph::graph_from_data_frame(edges)), "a-b (edge 2 of `x`)", fixed = TRUE)
    x <- replace(triangle_matrix, c(2, 7), edges$weight[2])
    expect_refusal(mcl(x), "a-b (cell [1, 2] of `x`)", fixed = TRUE)
    expect_refusal(mcl(Matrix::Matrix(x, sparse = TRUE)), "a-b (cell [1, 2] of `x`)", fixed = TRUE)
  }
})

test_that("other bad graphs are refused with the cause and the place", {
  expect_refusal(mcl(matrix(1, 4, 2)), "it has 4 rows and 2 columns")
  expect_refusal(mcl(triangle_matrix[, c(1, 3, 2, 4:6)]), "Row 2 is b, but column 2 is c.")
  expect_refusal(mcl(as.matrix(path_edges)), "must hold numbers, not character values")
  expect_refusal(
    mcl(data.frame(a = c("x", NA), b = "y")), "Row 2 of `x` has a missing node in column 1"
  )
  expect_refusal(mcl(path_edges[1]), "needs two columns")
  expect_refusal(mcl(data.frame("a", "b", weight = "2,5")), "must be numbers")
  expect_refusal(mcl(1:3), "must be an igraph object, a matrix or a data frame")
  expect_refusal(mcl(path_edges, weights = "cost"), "no such column", "argument")
  expect_refusal(
    mcl(path_edges, weights = 1:3), "one number per edge (4)", "argument", fixed = TRUE
  )
  expect_refusal(mcl(roads, weights = "cost"), "NULL or NA for a matrix", "argument")

  corrupt <- Matrix::sparseMatrix(1:2, 2:1, x = 1)
  corrupt@i[1] <- 99L
  expect_refusal(mcl(corrupt), "not a valid Matrix object")
})

test_that("odd names stay text in errors and results", {
  skip_if_not(l10n_info()[["UTF-8"]], "the locale cannot show these names")
  for (name in c("100%s", "{x}", "\u6771\u4eac")) {
    expect_refusal(mcl(data.frame(name, "b", -1)), paste0(name, "-b"), fixed = TRUE)
    fit <- mcl(data.frame(name, "b"))
    expect_equal(fit$names, c(name, "b"))
    expect_output(print(fit), name, fixed = TRUE)
  }
})

test_that("the cells of a dense matrix are those that are not zero, in any storage mode", {
  numbers <- matrix(c(0, 2, NA, -0, 1, 0), 2)
  for (x in list(numbers, numbers > 0, `mode<-`(numbers, "integer"), as.table(numbers))) {
    expected <- list(row = c(2L, 1L, 1L), column = 1:3, value = as.double(x[c(2, 3, 5)]))
    expect_identical(dense_cells(x, NULL), expected)
  }
  expect_true(is.nan(dense_cells(matrix(NaN), NULL)$value))
  expect_length(dense_cells(matrix(0, 0, 3), NULL)$row, 0)
})

test_that("nodes are numbered column by column, whatever their ids", {
  set.seed(12)
  pools <- list(
    c(-40:40, .Machine$integer.max), c(-40:40, 0.5, 2^31, 2^53, 1e-320), paste0("n", 1:3000)
  )
  for (pool in pools) {
    ends <- matrix(sample(pool, 4000, replace = TRUE), 2)
    network <- as_network(data.frame(ends[1, ], ends[2, ]))
    expect_equal(c(rbind(network$from, network$to)), match(ends, unique(c(t(ends)))))
    expect_equal(methods::as(network$names, typeof(pool)), unique(c(t(ends))))
    expect_equal(network$appearance, match(unique(c(ends)), unique(c(t(ends)))))
  }
})

test_that("a name is one node in all its encodings", {
  latin1 <- iconv("caf\u00e9", "UTF-8", "latin1")
  network <- as_network(data.frame(c(latin1, "b", "c"), c("b", "caf\u00e9", latin1)))
  expect_equal(network[c("from", "to")], list(from = 1:3, to = c(2, 1, 1)))
  expect_equal(network$names, c("caf\u00e9", "b", "c"))
})

# In a debug build on R 4.5 or later, a slice of an empty vector aborts R.
test_that("empty vectors pass through the bindings", {
  for (ids in list(character(), integer(), double())) {
    fit <- mcl(data.frame(from = ids, to = ids))
    expect_equal(nrow(augment(fit)), 0)
  }
  path <- tempfile()
  for (format in c("label", "native")) write_clusters(fit, path, format = format)
  write_clusters(mcl(roads), path)
  expect_length(readLines(path), 2)
  expect_equal(nrow(read_edges(file_of("from,to,kind"))), 0)
  expect_refusal(network_arcs(stats::setNames(list(), character())), "missing or damaged")
})
