# Known structure, found with default settings. Real networks get shorter runs.

test_that("the tutorial's graph is recovered from singletons within 60 sweeps", {
  set.seed(1)
  fit <- unit_fit(tutorial120$adjacency, 1, 59, init = "singletons")
  expect_equal(apply(irm_draws(fit), 1, ari, tutorial120$labels), rep(1, 4))
})

test_that("easy graphs are recovered without a false alarm", {
  # Seed 1 gives a graph that is not easy: its number of clusters is in doubt, and mixes slowly.
  for (seed in 2:6) {
    set.seed(seed)
    graphs <- list(
      unequal = planted_graph(c(100, 50, 25, 15), 0.02 + 0.5 * diag(4)),
      bipartite_like = planted_graph(c(50, 40, 40, 30), 0.01 + 0.4 * diag(4)[c(2, 1, 4, 3), ])
    )
    for (graph in graphs) {
      fit <- irm_gibbs(graph)
      expect_gte(ari(fit$membership, igraph::V(graph)$label), 0.99)
      expect_true(irm_diagnostics(fit)$agree)
    }
    fit <- irm_gibbs(tutorial120$adjacency)
    expect_equal(ari(fit$membership, tutorial120$labels), 1)
    expect_true(irm_diagnostics(fit)$agree)
  }
})

test_that("a large sparse graph is recovered from a cold start", {
  set.seed(1)
  graph <- planted_graph(rep(200, 20), 0.001 + 0.07 * diag(20))
  expect_gte(fit_ari(graph, 10, 10, 1), 0.99)
})

test_that("at the cap, every chain finds the best split", {
  set.seed(1)
  team <- rep(1:2, each = 60)
  activity <- rep(exp(seq(log(3), log(0.25), length.out = 60)), 2)
  rates <- outer(activity, activity) * ifelse(outer(team, team, "=="), 0.4, 0.06)
  x <- stats::rpois(length(rates), rates) * upper.tri(rates)
  plain <- irm_gibbs(x + t(x), 50, 50, 8, model = "poisson", max_clusters = 2)
  expect_lt(diff(range(irm_diagnostics(plain)$log_joint)), 5)
  corrected <- irm_gibbs(x + t(x), 50, 50, model = "degree_corrected", max_clusters = 2)
  expect_gt(ari(corrected$membership, team), 0.9)
})

test_that("gamma = \"auto\" is a third of what fits the observed degrees", {
  set.seed(1)
  weights <- stats::rgamma(400, 1.5, 1.5)
  x <- stats::rpois(400^2, 0.2 * outer(weights, weights)) * upper.tri(diag(400))
  gamma_of <- function(...) {
    irm_model(irm_data(..., model = "degree_corrected"))$relations[[1]]$fixed[["gamma"]]
  }
  expect_equal(gamma_of(x + t(x)), 0.5, tolerance = 0.2)
  hidden <- replace(x + t(x), cbind(1:2, 2:1), 1e4)
  expect_equal(gamma_of(hidden, missing = cbind(2, 1)), gamma_of(x + t(x)))
})

test_that("football's conferences are found", {
  graph <- shared_relation("football", directed = FALSE)
  for (seed in 1:5) expect_gte(withr::with_seed(seed, fit_ari(graph)), 0.8)
})

test_that("degree correction finds the blogs' leanings and the departments", {
  set.seed(1)
  blogs <- igraph::simplify(shared_relation("polblogs", directed = FALSE))
  parts <- igraph::components(blogs)
  blogs <- igraph::induced_subgraph(blogs, parts$membership == which.max(parts$csize))
  expect_gte(fit_ari(blogs, 100, 50, model = "degree_corrected", max_clusters = 2), 0.78)
  email <- shared_relation("email-Eu-core", directed = TRUE)
  # The posterior has about 55 clusters for the 42 departments.
  expect_gte(fit_ari(email, 100, 60, model = "degree_corrected"), 0.42)
})

shared_array <- function(name, size) {
  cells <- utils::read.delim(shared_data("relations", paste0(name, ".edges.tsv")))
  replace(array(0, size), as.matrix(cells[seq_along(size)]), cells$value %||% 1)
}

test_that("Alyawarra's clusters follow its kinship sections", {
  set.seed(1)
  terms <- shared_array("alyawarra", c(104, 104, 26))
  section <- utils::read.delim(shared_data("relations", "alyawarra.labels.tsv"))$label
  for (clustered in c(FALSE, TRUE)) {
    fit <- irm_gibbs(terms, 30, 20, 2, cluster_relations = clustered)
    expect_gte(sum(apply(table(fit$membership, section), 1, max)) / 104, 0.95)
  }
})

test_that("nations are fitted with their features, and predict hidden cells", {
  set.seed(1)
  dealings <- shared_array("nations", c(14, 14, 56))
  features <- shared_array("nations-features", c(14, 111))
  hidden <- arrayInd(sample(which(!is.na(dealings)), 500), dim(dealings))
  fit <- irm_gibbs(list(
    irm_relation(dealings, "country", cluster_relations = TRUE, missing = hidden),
    irm_relation(features, "country", "feature")
  ), 100, 50, 2)
  expect_named(fit$types, c("country", "feature", "relations"))
  error <- function(predicted) mean((predicted - dealings[hidden])^2)
  expect_lt(error(predict(fit, hidden)), 0.7 * error(mean(dealings, na.rm = TRUE)))
})

test_that("split-merge moves find faint groups among large counts", {
  groups <- rep(1:4, 15)
  for (mean in c(1e4, 1e6)) {
    set.seed(1)
    rates <- mean + 2 * sqrt(mean) * outer(groups, groups, "==")
    counts <- matrix(stats::rpois(3600, rates), 60)
    fit <- irm_gibbs(counts, model = "poisson", init = "one")
    expect_equal(ari(fit$membership, groups), 1)
  }
})

test_that("a node is drawn from its conditional among many clusters of large counts", {
  set.seed(1)
  counts <- matrix(stats::rpois(301 * 2, 1000), 301)
  rows <- c(rep(1:150, 2), NA)
  priors <- list(x = counts, model = "poisson", alpha = 1, a = 1, b = 0.001)
  log_joint <- vapply(1:151, function(label) {
    labels <- list(rows = replace(rows, 301, label), columns = 1:2)
    do.call(irm_log_joint, c(priors, list(labels)))
  }, 0)
  chances <- proportions(exp(log_joint - max(log_joint)))
  fit <- do.call(irm_gibbs, c(priors, list(
    sweeps = 4000, warmup = 0, chains = 1, given = list(rows = rows, columns = 1:2)
  )))
  draws <- irm_draws(fit)
  joined <- apply(draws, 1, function(labels) match(labels[301], labels[1:150], nomatch = 151))
  expect_lt(max(abs(cumsum(tabulate(joined, 151) / length(joined) - chances))), 0.03)
})
