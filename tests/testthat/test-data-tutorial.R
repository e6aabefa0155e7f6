# The results of the tutorial that `tutorial120` comes from.

tutorial_fit <- function(...) {
  set.seed(1)
  irm_gibbs(
    flowblocks::tutorial120$adjacency,
    sweeps = 60, warmup = 0, init = "singletons", alpha = 1, a = 1, b = 1, split_merge = 0, ...
  )
}

test_that("four chains from singletons reach six clusters in a few sweeps, and ARI 1", {
  fit <- tutorial_fit()
  six <- fit$trace[fit$trace$clusters == 6, ]
  expect_lte(min(six$sweep), 3)
  expect_equal(ari(fit$membership, tutorial120$labels), 1)
})

test_that("separate partitions of rows and columns find the same six clusters", {
  fit <- tutorial_fit(two_mode = TRUE)
  expect_equal(ari(fit$rows, tutorial120$labels), 1)
  expect_equal(ari(fit$columns, tutorial120$labels), 1)
})
