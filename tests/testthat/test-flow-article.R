# The numbers of the article that `roads` comes from.

test_that("the walk's matrix and its powers have columns that add up to 1", {
  walk <- unname(flow_matrix(roads, loops = FALSE))
  expect_equal(round(walk, 2), rbind(
    c(0.00, 0.25, 0.33, 0.33, 0.00, 0.0, 0.0),
    c(0.33, 0.00, 0.33, 0.33, 0.33, 0.0, 0.0),
    c(0.33, 0.25, 0.00, 0.33, 0.00, 0.0, 0.0),
    c(0.33, 0.25, 0.33, 0.00, 0.00, 0.0, 0.0),
    c(0.00, 0.25, 0.00, 0.00, 0.00, 0.5, 0.5),
    c(0.00, 0.00, 0.00, 0.00, 0.33, 0.0, 0.5),
    c(0.00, 0.00, 0.00, 0.00, 0.33, 0.5, 0.0)
  ))
  for (steps in 1:3) expect_equal(colSums(flow_expand(walk, steps)), rep(1, 7))
})

test_that("100 steps show the districts only if road 2-5 is cut", {
  walk <- function(x) unname(flow_expand(flow_matrix(x, loops = FALSE), 100))
  cut <- roads
  cut[2, 5] <- cut[5, 2] <- 0
  blocks <- matrix(0, 7, 7)
  blocks[1:4, 1:4] <- 0.25
  blocks[5:7, 5:7] <- 0.3333333
  expect_equal(round(walk(cut), 7), blocks)
  expect_equal(round(walk(roads), 6), matrix(c(0.15, 0.20, 0.15, 0.15, 0.15, 0.10, 0.10), 7, 7))
})

test_that("0:9 inflates as printed", {
  expect_equal(round(flow_inflate(0:9), 9), c(
    0, 0.003508772, 0.014035088, 0.031578947, 0.056140351, 0.087719298, 0.126315789, 0.171929825,
    0.224561404, 0.284210526
  ))
})

test_that("one step gives the four heatmaps", {
  percent <- function(expansion, inflation, column) {
    step <- flow_inflate(flow_expand(flow_matrix(roads, loops = 1), expansion), inflation)
    unname(round(100 * step[, column]))
  }
  expect_equal(percent(2, 2, 2), c(20, 32, 20, 20, 5, 1, 1))
  expect_equal(percent(2, 2, 5), c(1, 6, 1, 1, 38, 26, 26))
  expect_equal(percent(2, 10, 2), c(7, 78, 7, 7, 0, 0, 0))
  expect_equal(percent(2, 10, 5), c(0, 0, 0, 0, 78, 11, 11))
  expect_equal(percent(10, 2, 1), c(20, 26, 20, 20, 7, 3, 3))
  expect_equal(percent(10, 10, 1), c(14, 56, 14, 14, 0, 0, 0))
  expect_equal(percent(10, 10, 5), c(0, 11, 0, 0, 66, 11, 11))
})

test_that("at convergence expansion 2 gives two clusters, and expansion 10 one", {
  for (inflation in c(2, 10)) {
    expect_identical(groups_of(mcl(roads, inflation, 2, loops = 1)), c("1234", "567"))
    expect_identical(groups_of(mcl(roads, inflation, 10, loops = 1)), "1234567")
  }
  expect_identical(mcl(roads, loops = 1)$attractors, c("2", "5"))
})
