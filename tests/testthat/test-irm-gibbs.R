count_shares <- function(fit) irm_cluster_counts(fit)$probability

test_that("a path has the posterior worked out by hand", {
  set.seed(1)
  fit <- unit_fit(path_matrix, 10000)
  expect_equal(count_shares(fit), c(4, 8, 3) / 15, tolerance = 0.03)
  expect_equal(coclustering(fit)[upper.tri(diag(3))], c(2 / 5, 8 / 15, 2 / 5), tolerance = 0.03)
  expect_equal(exp(irm_log_joint(path_matrix, c(1, 1, 1), 1, 1, 1)), 1 / 36)
})

test_that("without data the draws follow the prior", {
  set.seed(2)
  expect_equal(count_shares(unit_fit(matrix(NA, 3, 3), 10000)), c(2, 3, 1) / 6, tolerance = 0.03)
})

test_that("a node meets its own block as both sender and receiver", {
  set.seed(3)
  x <- upper.tri(diag(4)) + 0
  for (case in list(list(FALSE, 0.08654), list(TRUE, 0.09355))) {
    joint <- vapply(all_partitions(4), function(z) exp(irm_log_joint(x, z, loops = case[[1]])), 0)
    expect_equal(joint[1] / sum(joint), case[[2]], tolerance = 1e-4)
    fit <- unit_fit(x, 15000, loops = case[[1]])
    expect_equal(count_shares(fit)[1], case[[2]], tolerance = 0.04)
  }
})

test_that("split-merge moves find four cliques from one cluster", {
  set.seed(4)
  fit <- unit_fit(four_cliques, 50, 50, init = "one")
  expect_equal(fit$membership, rep(1:4, each = 10))
  expect_equal(round(irm_log_joint(four_cliques, fit), 2), -102.12)
  ends <- fit$trace$log_joint[fit$trace$sweep == 100]
  expect_equal(round(ends, 2), rep(-102.12, 4))
})

test_that("the trace holds the log joint of each draw", {
  set.seed(5)
  karate <- igraph::make_graph("Zachary")
  igraph::E(karate)$weight <- rep_len(c(1, 1, 2), 78)
  for (model in irm_models) {
    fit <- suppressMessages(irm_gibbs(karate, 9, 5, 2, model = model, loops = TRUE, thin = 4))
    kept <- fit$trace[fit$trace$kept, ]
    expect_equal(kept$sweep, c(9, 13, 9, 13))
    for (at in 1:4) {
      z <- irm_draws(fit)[at, ]
      expect_equal(kept$clusters[at], max(z))
      prior <- as_prior(as.list(kept[at, parameter_names(fit)]))
      arguments <- c(list(karate, z, model = model, loops = TRUE), prior)
      expect_equal(kept$log_joint[at], suppressMessages(do.call(irm_log_joint, arguments)))
    }
  }
})

test_that("nothing is sized by a start's labels", {
  set.seed(6)
  fit <- unit_fit(four_cliques[1:20, 1:20], 5, 0, init = rep(c(1, 2e9), each = 10))
  expect_equal(fit$membership, rep(1:2, each = 10))
})

test_that("a seed fixes the draws on any number of threads or workers, and chains differ", {
  run <- function(threads) {
    set.seed(7)
    irm_gibbs(igraph::make_graph("Zachary"), 20, 5, model = "degree_corrected", threads = threads)
  }
  fit <- run(1)
  expect_identical(run(2), fit)
  expect_length(unique(split(fit$trace$log_joint, fit$trace$chain)), 4)
  local_workers()
  expect_identical(run(2), fit)
})

test_that("a saved fit goes on from its last state, and is not changed", {
  set.seed(8)
  karate <- igraph::make_graph("Zachary")
  file <- withr::local_tempfile()
  saveRDS(irm_gibbs(karate, 10, 10, 2), file)
  fit <- readRDS(file)
  go_on <- function() withr::with_seed(1, irm_gibbs(karate, 10, 0, 2, init = fit))
  expect_identical(go_on(), go_on())
  expect_identical(fit, readRDS(file))

  start <- irm_starts(fit, fit, 3)
  expect_equal(start[[2]]$labels$nodes, irm_draws(fit)[20, ])
  expect_equal(start[[3]]$parameters[1:3], unname(unlist(fit$trace[20, c("alpha", "a", "b")])))
  expect_equal(unique(irm_gibbs(karate, 3, 0, init = fit, a = 2)$trace$a), 2)
  expect_error(irm_gibbs(path_matrix, init = fit), "3 labels", class = "flowblocks_error_argument")
})

test_that("caps and given labels hold in every draw, from every start", {
  set.seed(9)
  given <- replace(rep(NA, 40), c(1, 11, 2), c("x", "x", "y"))
  for (init in c("auto", "singletons", "one")) {
    fit <- irm_gibbs(four_cliques, 10, 0, 2, init = init, max_clusters = 3, given = given)
    z <- rbind(irm_draws(fit), fit$membership)
    expect_true(all(z <= 3) && all(z[, 1] == z[, 11]) && all(z[, 1] != z[, 2]))
  }
})

test_that("draws are thinned to the budget, and what cannot fit is refused with a remedy", {
  large <- list(types = list(list(n = 1e5)))
  expect_equal(irm_settings(large, 400, 0, 4, 1, NULL, NULL)$thin, 7)
  expect_refusal(irm_settings(large, 4000, 0, 4, 1, NULL, 1), "Raise `thin` to 4", "memory")
  expect_equal(irm_settings(large, 4000, 0, 4, 1, NULL, 4)$thin, 4)
  ring <- igraph::make_ring(20000)
  expect_error(irm_gibbs(ring, init = "singletons"), "auto", class = "flowblocks_error_memory")
  fit <- irm_gibbs(ring, 1, 0, 1, init = "one", split_merge = 0)
  expect_error(coclustering(fit), "nodes", class = "flowblocks_error_memory")
  expect_equal(dim(coclustering(fit, 1:3)), c(3, 3))
})

test_that("degenerate graphs give fits", {
  set.seed(10)
  inputs <- list(
    matrix(0, 0, 0), matrix(0, 1, 1), matrix(1, 1, 1), matrix(0, 5, 5), matrix(1, 5, 5),
    matrix(0, 0, 3), matrix(1, 1, 4), matrix(NA, 2, 2)
  )
  for (x in inputs) {
    for (model in irm_models) {
      fit <- irm_gibbs(x, 10, 5, 2, model = model)
      expect_length(fit$membership, sum(unique(dim(x))))
      expect_true(all(is.finite(c(fit$trace$log_joint, block_matrix(fit)))))
      expect_output(print(summary(fit)), "Point estimate")
      expect_output(print(fit), "cluster")
    }
  }
})

test_that("extreme priors and counts stay finite", {
  set.seed(11)
  for (model in irm_models) {
    x <- four_cliques * if (model == "bernoulli") 1 else 1e9
    for (a in c(1e-10, 1e10)) {
      for (b in c(1e-10, 1e10)) {
        names <- hyperparameter_names(model)
        hyper <- stats::setNames(rep_len(c(a, b), length(names)), names)
        fit <- suppressWarnings(
          irm_gibbs(x, 3, 0, 1, model = model, alpha = a, hyper = hyper),
          classes = "flowblocks_warning_spread"
        )
        expect_true(all(is.finite(c(fit$trace$log_joint, predict(fit, cbind(1, 2:40))))))
      }
    }
  }
})

test_that("bad settings are named", {
  bad <- list(
    sweeps = 0, warmup = -1, chains = 1.5, model = "normal", alpha = 0, a = c(1, 2), b = NA,
    gamma = 1, block_prior = "own", max_clusters = 0, given = 1:2, directed = NA, loops = "yes",
    two_mode = 1, missing = 1:2, cluster_relations = NULL, init = "random", split_merge = -1,
    thin = 0, effort = 0, threads = 0, progress = NA, sweps = 1
  )
  for (arg in names(bad)) {
    expect_error(do.call(irm_gibbs, c(list(path_matrix), bad[arg])), paste0("`", arg, "`"),
                 class = "flowblocks_error_argument")
  }
  expect_error(irm_gibbs(path_matrix, given = 1:3, max_clusters = 2), "3 labels")
  expect_error(irm_gibbs(path_matrix, init = c(1, NA, 1)), "no label for the node 2")
  expect_error(irm_gibbs(matrix(1, 2, 3), block_prior = "separate"), "Two-mode")
  expect_error(irm_log_joint(path_matrix, 1:3, a = NULL), "`a` needs a value")
  expect_error(irm_log_joint(path_matrix, 1:3, model = "degree_corrected", loops = FALSE), "closed")
})

test_that("a time limit stops a run", {
  withr::defer(setTimeLimit())
  expect_error({
    setTimeLimit(elapsed = 0.3, transient = TRUE)
    irm_gibbs(four_cliques, 4e6, thin = 1e6)
  }, "time limit")
})
