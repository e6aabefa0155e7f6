# The models of values, and attributes, against the enumerated posterior for each kind of move.

test_that("every model has an oracle", {
  expect_setequal(c(count_models, names(value_oracles)), irm_models)
})

for (model in names(value_oracles)) {
  oracle <- value_oracles[[model]]
  hyper <- c(oracle$hyper, alpha = 1.7)
  expect_exact <- function(x, relation, sizes, ...) {
    exact <- dense_posterior(list(relation), sizes, hyper)
    expect_exact_draws(exact, x, list(model = model, ...), as_prior(hyper), sweeps = 25000)
  }

  test_that(paste(model, "draws are exact for one-mode graphs"), {
    set.seed(1)
    for (directed in c(FALSE, TRUE)) {
      x <- oracle$data(hide_cells(tiny_counts(directed), directed))
      relation <- dense_relation(x, model, directed, loops = directed)
      expect_exact(x, relation, 4, directed = directed, loops = directed)
    }
  })

  test_that(paste(model, "draws are exact for two-mode data and clustered relations"), {
    set.seed(2)
    full <- oracle$data(hide_cells(tiny_counts(TRUE), TRUE))
    x <- full[1:3, 1:3]
    expect_exact(x, dense_relation(x, model, types = 1:2), c(3, 3), two_mode = TRUE)
    x <- array(c(full[-4, -4], full[-1, -1], t(full[-2, -2])), c(3, 3, 3))
    relation <- dense_relation(x, model, types = c(1, 1, 2))
    expect_exact(x, relation, c(3, 3), loops = TRUE, cluster_relations = TRUE)
  })

  test_that(paste(model, "hyperparameters follow their posterior"), {
    set.seed(3)
    x <- oracle$data(tiny_counts(TRUE))
    sds <- c(a = 2, b = 4, dispersion = 2, kappa = 4, nu = 2, variance = 4, concentration = 2)
    drawn <- lapply(sds[names(oracle$hyper)], function(sd) exp(stats::rnorm(40000, sd = sd)))
    exact <- dense_posterior(list(dense_relation(x, model)), 4, c(drawn, alpha = 1.7))
    run <- expect_exact_draws(exact, x, list(model = model), list(alpha = 1.7), "both", 30000)
    for (name in names(drawn)) {
      expect_lt(abs(mean(log(run$trace[[name]])) - sum(exact$weight * log(drawn[[name]]))), 0.2)
    }
  })

  test_that(paste("the", model, "log joint equals the dense formula, with separate priors too"), {
    x <- oracle$data(hide_cells(tiny_counts(TRUE), TRUE))
    z <- c(1, 2, 1, 1)
    last <- utils::tail(setdiff(names(oracle$hyper), "dispersion"), 1)
    separate <- replace(hyper, last, list(c(between = hyper[[last]], within = 5)))
    found <- vapply(list(hyper, separate), function(own) {
      do.call(irm_log_joint, c(list(x, z, model = model), as_prior(own)))
    }, 0)
    expected <- vapply(list(hyper, replace(hyper, paste0(last, "_within"), 5)), function(own) {
      dense_log_joint(list(dense_relation(x, model)), list(z), own)
    }, 0)
    expect_equal(found, expected, tolerance = 1e-7)
  })

  test_that(paste(model, "predictions are ratios of the evidence"), {
    set.seed(4)
    x <- oracle$data(hide_cells(tiny_counts(TRUE), TRUE))
    exact <- dense_posterior(list(dense_relation(x, model)), 4, hyper)
    mass <- function(value) {
      sum(exact$probability * vapply(exact$states, function(z) {
        block <- stats::na.omit(c(x[z[[1]] == z[[1]][1], z[[1]] == z[[1]][3]]))
        log_block <- function(cells) oracle$block(cells, x[!is.na(x)], hyper)
        exp(log_block(c(block, value)) - if (length(block) > 0) log_block(block) else 0)
      }, 0))
    }
    fit <- do.call(irm_gibbs, c(list(x, 4000, model = model), as_prior(hyper)))
    for (value in oracle$data(0:2)) {
      cell <- c(find_pairs(cbind(1, 3), fit, NULL, "pairs", NULL), value = value)
      expect_equal(predict_cells(fit, cell, "mean", 1L, FALSE), mass(value), tolerance = 0.03)
    }
    if (model != "gaussian") {
      expect_equal(predict(fit, cbind(1, 3), type = "probability"), 1 - mass(0), tolerance = 0.03)
    }
    if (model == "categorical") {
      masses <- vapply(c(`0` = 0, `-3` = -3, `-1` = -1, `2` = 2), mass, 0)
      expect_equal(predict(fit, cbind(1, 3), type = "classes")[1, ], masses, tolerance = 0.03)
      expect_lt(abs(predict(fit, cbind(1, 3)) - sum(c(0, -3, -1, 2) * masses)), 0.02)
    }
  })
}

test_that("Gaussian draws are exact where most cells are 0", {
  set.seed(5)
  x <- hide_cells(tiny_counts(TRUE) * c(1, 0, -1, 0), TRUE)
  hyper <- c(value_oracles$gaussian$hyper, alpha = 1.7)
  expect_message(data <- irm_data(x, "gaussian"), "Most cells are 0")
  expect_equal(data$relations[[1]]$unlisted, "zero")
  exact <- dense_posterior(list(dense_relation(x, "gaussian")), 4, hyper)
  reading <- list(model = "gaussian")
  suppressMessages(expect_exact_draws(exact, x, reading, as_prior(hyper), sweeps = 30000))
})

test_that("draws are exact with attributes", {
  set.seed(6)
  nodes <- data.frame(age = c(20, 24, NA, 61), job = c("a", NA, "b", "b"))
  of_nodes <- function(labels, hyper) {
    by_cluster <- function(x, score) {
      sum(vapply(split(x[!is.na(x)], labels[[1]][!is.na(x)]), score, 0, x[!is.na(x)], hyper))
    }
    by_cluster(attribute_scores(nodes$age), dense_gaussian) + by_cluster(nodes$job, dense_classes)
  }
  hyper <- c(value_oracles$lognormal$hyper, concentration = 0.5, alpha = 1.7)
  for (model in c("bernoulli", "lognormal")) {
    x <- pmin(tiny_counts(TRUE), if (model == "bernoulli") 1 else Inf)
    terms <- list(dense_relation(x, model), of_nodes)
    reading <- list(model = model, attributes = nodes)
    exact <- dense_posterior(terms, 4, hyper)
    expect_exact_draws(exact, x, reading, as_prior(hyper), sweeps = 30000)
    found <- do.call(irm_log_joint, c(list(x, c(1, 1, 2, 1)), reading, as_prior(hyper)))
    expect_equal(found, dense_log_joint(terms, list(c(1, 1, 2, 1)), hyper), tolerance = 1e-7)
  }
})
