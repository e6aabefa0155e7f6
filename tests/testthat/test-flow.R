# Arcs with weights, a loop at c, a sink d and an isolated node e.
arrows <- matrix(0, 5, 5, dimnames = list(letters[1:5], letters[1:5]))
arrows[cbind(c("a", "a", "b", "c", "c"), c("b", "c", "a", "c", "d"))] <- c(3, 1, 2, 5, 4)

test_that("flow_matrix() follows each rule for loops", {
  column <- function(node, ...) unname(flow_matrix(arrows, ..., directed = TRUE)[, node])
  expect_equal(column("a"), c(3, 3, 1, 0, 0) / 7)
  expect_equal(column("c"), c(0, 0, 4, 4, 0) / 8)
  expect_equal(column("c", loops = 2), c(0, 0, 2, 4, 0) / 6)
  expect_equal(column("a", loops = FALSE), c(0, 3, 1, 0, 0) / 4)
  expect_equal(column("c", loops = FALSE), c(0, 0, 5, 4, 0) / 9)
  expect_equal(column("d", loops = FALSE), c(0, 0, 0, 1, 0))
  expect_equal(column("e"), c(0, 0, 0, 0, 1))
  expect_equal(column("a", weights = NA), c(1, 1, 1, 0, 0) / 3)
  expect_equal(unname(flow_matrix(arrows)[, "b"]), c(3, 3, 0, 0, 0) / 6)
})

test_that("the steps give the matrices of exact mcl()", {
  set.seed(1)
  random <- matrix(rbinom(900, 1, 0.15) * rexp(900), 30)
  cases <- expand.grid(
    graph = 1:3, loops = list("max", 1, FALSE), directed = c(FALSE, TRUE), expansion = 2:3
  )
  for (i in seq_len(nrow(cases))) {
    x <- list(roads, arrows, random)[[cases$graph[i]]]
    loops <- cases$loops[[i]]
    fit <- suppressWarnings(classes = "flowblocks_warning_convergence", mcl(
      x, 1.7, cases$expansion[i],
      loops = loops, directed = cases$directed[i], prune = FALSE, keep = "steps", max_iter = 6
    ))
    flow <- flow_matrix(x, loops, directed = cases$directed[i])
    for (step in fit$steps) {
      flow <- flow_inflate(flow_expand(flow, cases$expansion[i]), 1.7)
      expect_lt(max(abs(as.matrix(step) - flow)), 1e-4)
    }
  }
})

test_that("every form of input gives the same flow, with its names", {
  dense <- flow_matrix(roads)
  expect_true(is.matrix(dense))
  expect_identical(dimnames(dense), dimnames(roads))
  expect_null(dimnames(flow_matrix(unname(roads))))
  graph <- igraph::graph_from_adjacency_matrix(roads, "undirected")
  for (x in list(graph, igraph::as_data_frame(graph), Matrix::Matrix(roads, sparse = TRUE))) {
    sparse <- flow_matrix(x)
    expect_s4_class(sparse, "dgCMatrix")
    expect_equal(as.matrix(sparse)[rownames(dense), rownames(dense)], dense)
    step <- flow_inflate(flow_expand(sparse, 3), 2.5)
    expect_s4_class(step, "dgCMatrix")
    expected <- flow_inflate(flow_expand(dense, 3), 2.5)
    expect_equal(as.matrix(step)[rownames(dense), rownames(dense)], expected)
  }
})

test_that("flow_expand() is repeated multiplication", {
  flow <- flow_matrix(arrows, directed = TRUE)
  product <- flow
  for (steps in 1:9) {
    expect_equal(flow_expand(flow, steps), product)
    product <- product %*% flow
  }
})

test_that("flow_inflate() keeps names and zeros, and survives extreme numbers", {
  expect_equal(flow_inflate(c(a = 1, b = 3)), c(a = 0.1, b = 0.9))
  expect_equal(flow_inflate(cbind(0, 1:2), 1), cbind(0, 1:2 / 3))
  expect_equal(flow_inflate(c(0.2, 0.4, 0.4), 1e6), c(0, 0.5, 0.5))
  expect_equal(flow_inflate(c(1e-300, 2e-300)), c(0.2, 0.8))
  expect_equal(flow_matrix(roads * 1e308), flow_matrix(roads))
  expect_equal(as.matrix(flow_inflate(Matrix::Diagonal(2))), diag(2), ignore_attr = TRUE)
})

test_that("the steps take graphs of no nodes and of one", {
  for (n in 0:1) {
    expect_equal(flow_inflate(flow_expand(flow_matrix(matrix(0, n, n)))), diag(n))
  }
  expect_identical(flow_inflate(numeric()), numeric())
})

test_that("bad input to the steps names its cause and place", {
  input <- "flowblocks_error_input"
  argument <- "flowblocks_error_argument"
  bad <- cbind(1:2, c(-1, 0))
  expect_error(flow_inflate(bad), "[1, 2] is -1", fixed = TRUE, class = input)
  expect_error(flow_expand(Matrix::Matrix(bad)), "[1, 2] is -1", fixed = TRUE, class = input)
  expect_error(flow_inflate(c(1, NA)), "[2] is NA", fixed = TRUE, class = input)
  expect_error(flow_expand(matrix(1, 2, 3)), "square", class = input)
  expect_error(flow_expand(roads, 1000), "overflows", class = input)
  expect_error(flow_expand(1:3), "square matrix", class = argument)
  expect_error(flow_expand(roads, 1.5), "expansion", class = argument)
  expect_error(flow_inflate(roads, 0), "inflation", class = argument)
  expect_error(flow_inflate("a"), "numeric matrix or vector", class = argument)
  expect_error(flow_inflate(), "missing", class = argument)
  expect_error(flow_matrix(roads, loops = TRUE), "loops", class = argument)
})
