# The draws against the enumerated posterior, for each kind of move on its own.

prior <- list(alpha = 1.7, a = 0.6, b = 1.8)
oracle_hyper <- function(model, prior) {
  c(prior, list(gamma = rep(0.8, if (model == "degree_corrected") 20000 else 1)))
}
with_gamma <- function(model, prior) {
  c(prior, if (model == "degree_corrected") list(gamma = 0.8))
}
as_model <- function(x, model) if (model == "bernoulli") pmin(x, 1) else x

for (model in count_models) {
  test_that(paste(model, "draws are exact for one-mode graphs"), {
    set.seed(1)
    cases <- expand.grid(directed = c(FALSE, TRUE), loops = c(FALSE, TRUE), hidden = c(FALSE, TRUE))
    for (case in split(cases, seq_len(nrow(cases)))) {
      x <- as_model(tiny_counts(case$directed), model)
      if (case$hidden) x <- hide_cells(x, case$directed)
      relation <- dense_relation(x, model, case$directed, case$loops)
      exact <- dense_posterior(list(relation), 4, oracle_hyper(model, prior))
      reading <- list(model = model, directed = case$directed, loops = case$loops)
      expect_exact_draws(exact, x, reading, with_gamma(model, prior), sweeps = 25000)
    }
  })

  test_that(paste(model, "draws are exact for two-mode data"), {
    set.seed(2)
    for (x in list(tiny_counts(TRUE)[1:3, 1:2], hide_cells(tiny_counts(TRUE), TRUE)[1:3, 1:3])) {
      x <- as_model(x, model)
      relation <- dense_relation(x, model, types = 1:2)
      exact <- dense_posterior(list(relation), dim(x), oracle_hyper(model, prior))
      reading <- list(model = model, two_mode = TRUE)
      expect_exact_draws(exact, x, reading, with_gamma(model, prior), sweeps = 30000)
    }
  })
}

for (model in count_models) {
  test_that(paste(model, "draws are exact for several relations, clustered or not"), {
    set.seed(3)
    full <- hide_cells(tiny_counts(TRUE), TRUE)
    x <- as_model(array(c(full[-4, -4], full[-1, -1], t(full[-2, -2])), c(3, 3, 3)), model)
    for (clustered in c(FALSE, TRUE)) {
      relation <- dense_relation(x, model, loops = clustered, types = c(1, 1, if (clustered) 2))
      exact <- dense_posterior(list(relation), c(3, if (clustered) 3), oracle_hyper(model, prior))
      reading <- list(model = model, loops = clustered, cluster_relations = clustered)
      expect_exact_draws(exact, x, reading, with_gamma(model, prior), sweeps = 40000)
    }
  })

  test_that(paste(model, "draws are exact with separate priors within clusters"), {
    set.seed(4)
    x <- as_model(hide_cells(tiny_counts(FALSE), FALSE), model)
    hyper <- oracle_hyper(model, c(prior, a_within = 3, b_within = 0.7))
    exact <- dense_posterior(list(dense_relation(x, model, FALSE, FALSE)), 4, hyper)
    separate <- with_gamma(model, list(
      alpha = 1.7, a = c(within = 3, between = 0.6), b = c(between = 1.8, within = 0.7)
    ))
    expect_exact_draws(exact, x, list(model = model, loops = FALSE), separate, sweeps = 40000)
  })
}

for (model in count_models) {
  test_that(paste(model, "hyperparameters follow their posterior"), {
    set.seed(5)
    x <- as_model(tiny_counts(TRUE), model)
    draw <- function(sd) exp(stats::rnorm(60000, sd = sd))
    hyper <- list(alpha = stats::rexp(60000), a = draw(2), b = draw(4), gamma = draw(2))
    if (model == "poisson") hyper <- c(hyper, list(a_within = draw(2), b_within = draw(4)))
    exact <- dense_posterior(list(dense_relation(x, model)), 4, hyper)
    prior <- list(gamma = NULL, block_prior = if (model == "poisson") "separate")
    trace <- expect_exact_draws(exact, x, list(model = model), prior, "both", 30000)$trace
    names(trace) <- sub("_between", "", names(trace))
    for (name in intersect(names(hyper), names(trace))) {
      for (power in 1:2) {
        expected <- sum(exact$weight * log(hyper[[name]])^power)
        expect_lt(abs(mean(log(trace[[name]])^power) - expected), 0.1 + 0.06 * abs(expected))
      }
    }
  })
}

test_that("draws are exact for six nodes with all moves", {
  set.seed(6)
  x <- kronecker(diag(2), matrix(1, 3, 3))
  x[3, 4] <- x[4, 3] <- 1
  exact <- dense_posterior(list(dense_relation(x, directed = FALSE, loops = FALSE)), 6, prior)
  expect_exact_draws(exact, x, list(loops = FALSE), prior, "both", sweeps = 150000)
})

test_that("draws are exact when relations share a type", {
  set.seed(7)
  links <- pmin(tiny_counts(FALSE), 1)[-2, -2]
  features <- rbind(c(3, 0, 1), c(2, NA, 0), c(0, 1, 4))
  relations <- list(
    dense_relation(links, directed = FALSE), dense_relation(features, "poisson", types = 2:1)
  )
  x <- list(irm_relation(links, "a"), irm_relation(features, "b", "a", model = "poisson"))
  expect_exact_draws(dense_posterior(relations, c(3, 3), prior), x, list(), prior, sweeps = 30000)
})

test_that("a cap and given labels condition the posterior", {
  set.seed(8)
  x <- pmin(tiny_counts(TRUE), 1)[c(1:4, 2), c(1:4, 3)]
  relations <- list(dense_relation(x))
  capped <- dense_posterior(relations, 5, prior, function(z) max(z[[1]]) <= 2)
  expect_exact_draws(capped, x, list(), c(prior, max_clusters = 2), sweeps = 30000)

  obeys <- function(z) z[[1]][1] == z[[1]][4] && z[[1]][1] != z[[1]][3]
  given <- list(given = c("u", NA, "v", "u", NA))
  expect_exact_draws(dense_posterior(relations, 5, prior, obeys), x, list(), c(prior, given))
  both <- dense_posterior(relations, 5, prior, function(z) obeys(z) && max(z[[1]]) <= 3)
  expect_exact_draws(both, x, list(), c(prior, given, max_clusters = 3))
})

test_that("irm_log_joint() equals the dense formula", {
  set.seed(9)
  z <- c(1, 2, 1, 1)
  for (model in count_models) {
    for (directed in c(FALSE, TRUE)) {
      x <- as_model(tiny_counts(directed), model)
      corrected <- model == "degree_corrected"
      if (!corrected) x <- hide_cells(x, directed)
      relation <- dense_relation(x, model, directed)
      dense <- dense_log_joint(list(relation), list(z), oracle_hyper(model, prior))
      found <- irm_log_joint(x, z, 1.7, 0.6, 1.8, model = model, gamma = if (corrected) 0.8)
      expect_lt(abs(found - log(mean(exp(dense)))), if (corrected) 0.05 else 1e-9)
    }
  }
})

test_that("predictions are ratios of the evidence", {
  set.seed(10)
  for (model in count_models) {
    for (directed in c(FALSE, TRUE)) {
      x <- as_model(hide_cells(tiny_counts(directed), directed), model)
      hyper <- oracle_hyper(model, list(alpha = 1.7, a = 2, b = 4))
      hyper$gamma <- utils::head(hyper$gamma, 4000)
      values <- if (model == "bernoulli") 0:1 else 0:9
      evidence <- vapply(values, function(value) {
        x[1, 3] <- value
        relation <- list(dense_relation(x, model, directed))
        joint <- function(z) mean(exp(dense_log_joint(relation, list(z), hyper)))
        sum(vapply(all_partitions(4), joint, 0))
      }, 0)
      mass <- evidence / sum(evidence)
      fit <- irm_gibbs(x, 5000, alpha = 1.7, a = 2, b = 4, model = model, loops = TRUE,
                       gamma = if (model == "degree_corrected") 0.8)
      expect_equal(predict(fit, cbind(1, 3)), sum(values * mass), tolerance = 0.03)
      expect_equal(predict(fit, cbind(1, 3), type = "probability"), 1 - mass[1], tolerance = 0.03)
      cell <- c(find_pairs(cbind(1, 3), fit, NULL, "pairs", NULL), value = 1)
      expect_equal(predict_cells(fit, cell, "mean", 1L, FALSE), mass[2], tolerance = 0.03)
    }
  }
})
