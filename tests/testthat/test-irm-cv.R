karate <- igraph::make_graph("Zachary")

quick_cv <- function(...) {
  irm_cv(..., sweeps = 30, warmup = 20, chains = 1)
}

# One cluster, so that a fit's predictions have a closed form.
one_block <- list(max_clusters = 1, a = 2, b = 3)

test_that("the folds hold every modelled, observed cell once", {
  set.seed(1)
  for (shape in c("directed", "undirected", "two_mode")) for (loops in c(TRUE, FALSE)) {
    x <- matrix(sample(c(0, 0, 1, 2, NA), 81, TRUE), 9)
    if (shape == "undirected") x <- pmax(x, t(x))
    if (shape == "two_mode") x <- x[, 1:6]
    cells <- quick_cv(x, "poisson", 3, loops = loops)$cells
    if (shape == "undirected") x[lower.tri(x)] <- NA
    if (shape != "two_mode" && !loops) diag(x) <- NA
    expect_equal(nrow(cells), sum(!is.na(x)))
    expect_equal(replace(x * NA, cbind(cells$from, cells$to), cells$value), x)
    expect_lte(diff(range(table(cells$fold[cells$value > 0]))), 1)
  }
})

test_that("scores match closed forms, for presence and for counts", {
  set.seed(2)
  x <- matrix(stats::rpois(70, 0.8), 10)
  models <- list(bernoulli = one_block, poisson = c(one_block, model = "poisson"))
  seen <- function(cv, values) {
    vapply(cv$cells$fold, function(fold) sum(values[cv$cells$fold != fold]), 0)
  }

  cv <- quick_cv(x, models, 4)
  counts <- x[cbind(cv$cells$from, cv$cells$to)]
  pairs <- seen(cv, rep(1, 70))
  expected <- cbind(
    bernoulli = (2 + seen(cv, counts > 0)) / (5 + pairs),
    poisson = 1 - stats::dnbinom(0, 2 + seen(cv, counts), (3 + pairs) / (4 + pairs))
  )
  expect_equal(cv$probability, expected)
  by_fold <- rowsum(log(abs((counts == 0) - expected)), cv$cells$fold)[, cv$scores$model]
  expect_equal(cv$scores$log_density, unname(colSums(by_fold)))
  expect_equal(cv$scores$difference_se, c(0, 2 * stats::sd(by_fold[, 1] - by_fold[, 2])))
  expect_equal(cv$scores$auc, c(0.5, 0.5))

  cv <- quick_cv(x, models["poisson"], 4)
  pairs <- seen(cv, rep(1, 70))
  shape <- 2 + seen(cv, cv$cells$value)
  expected <- stats::dnbinom(cv$cells$value, shape, (3 + pairs) / (4 + pairs), log = TRUE)
  expect_equal(cv$scores$log_density, sum(expected))
  expect_output(print(cv), "4-fold cross-validation of counts")
})

test_that("sampled non-links give the score and the probabilities of all of them", {
  set.seed(3)
  graph <- igraph::sample_gnm(300, 900)
  models <- list(one_block, c(one_block, method = "vb"), c(one_block, model = "poisson"))
  all <- quick_cv(graph, models, 2, non_links = 1e6)
  some <- quick_cv(graph, models, 2, non_links = 500)
  expect_equal(nrow(some$cells), 1400)
  expect_equal(sum(some$cells$weight), choose(300, 2))
  expect_equal(some$scores$log_density, all$scores$log_density, tolerance = 1e-4)
  expect_equal(mean(some$probability), 900 / choose(300, 2), tolerance = 0.02)
  expect_output(print(some), "900 links and 500 of 43,950 non-links")
})

test_that("non-links are sampled evenly, from more pairs than an integer holds", {
  set.seed(4)
  cells <- cv_cells(irm_data(igraph::make_ring(1e5)), 5, 1e4, NULL)
  zeros <- cells[cells$value == 0, ]
  expect_true(all(zeros$to > zeros$from + 1 & zeros$to <= 1e5))
  expect_equal(c(mean(zeros$from), mean(zeros$to)), c(1e5, 2e5) / 3, tolerance = 0.02)
})

test_that("the AUC counts weighted pairs, with ties as half", {
  set.seed(5)
  score <- sample(6, 40, TRUE) / 10
  link <- stats::runif(40) < score
  weight <- stats::runif(40)
  wins <- (sign(outer(score[link], score[!link], "-")) + 1) / 2
  expect_equal(weighted_auc(score, link, weight),
               stats::weighted.mean(wins, outer(weight[link], weight[!link])))
})

test_that("the model that made the graph wins, and equal models tie", {
  set.seed(6)
  graph <- planted_graph(c(30, 30), rbind(c(0.5, 0.05), c(0.05, 0.5)))
  cv <- quick_cv(graph, list(one = list(max_clusters = 1), free = list(), again = list()))
  expect_equal(cv$scores$model, c("free", "again", "one"))
  expect_equal(cv$scores$difference[1:2], c(0, 0))
  expect_lt(cv$scores$difference[3], -5 * cv$scores$difference_se[3])
  expect_equal(as.data.frame(tidy(cv)), cv$scores)

  hubs <- igraph::sample_fitness(500, seq_len(80)^-0.8)
  cv <- quick_cv(hubs, c("poisson", "degree_corrected"), max_clusters = 1)
  expect_equal(cv$scores$model[1], "degree_corrected")
})

test_that("a held-out cell does not leak into its own prediction", {
  set.seed(7)
  models <- list(list(), list(model = "degree_corrected"), list(method = "vb"))
  expect_lt(max(quick_cv(igraph::sample_gnp(60, 0.2), models)$scores$auc), 0.56)
})

test_that("several relations are scored together, and a seed repeats the result", {
  set.seed(8)
  x <- list(irm_relation(karate, "member"), irm_relation(matrix(0:1, 34, 3), "member", "club"))
  run <- function(threads) {
    set.seed(1)
    quick_cv(x, folds = 2, threads = threads)
  }
  cv <- run(1)
  expect_equal(tabulate(cv$cells$relation), c(choose(34, 2), 102))
  expect_gt(min(cv$scores$auc), 0.7)
  expect_identical(run(2), cv)
})

test_that("counts with no zeros have a density but no AUC", {
  set.seed(9)
  scores <- quick_cv(matrix(1:12, 3), "poisson", 3)$scores
  expect_true(is.finite(scores$log_density) && is.na(scores$auc))
})

test_that("comparisons that make no sense are refused", {
  refuses <- function(pattern, ...) expect_refusal(irm_cv(karate, ...), pattern, "argument")
  refuses("is a Bernoulli model", outcome = "count")
  refuses("\"\\{x\\}\": `directed`.*All models share it", list("{x}" = list(directed = TRUE)))
  refuses("`chains`", list(list(method = "vb", chains = 2)))
  refuses("`sweps`", sweps = 2)
  refuses("list of arguments for each", list(a = 1, b = 1))
  refuses("`model` must be one of", "normal")
  refuses("`a` must be greater than 0", list(list(), list(a = -1)))
  refuses("has seen the held-out cells", init = irm_vb(karate))
  refuses("78 observed links", folds = 79)
})

test_that("on cora, degree correction beats simple scores and variational Bayes keeps up", {
  graph <- igraph::simplify(shared_relation("cora", FALSE))
  set.seed(10)
  cells <- cv_cells(irm_data(graph), 10, igraph::ecount(graph), NULL)
  cells <- cells[cells$fold == 1, ]
  pairs <- cbind(cells$from, cells$to)
  auc <- function(score) weighted_auc(score, cells$value > 0)
  fitted_auc <- function(fit) auc(predict(fit, pairs))

  seen <- igraph::as_adjacency_matrix(graph)
  seen[rbind(pairs, pairs[, 2:1])] <- 0
  degrees <- Matrix::rowSums(seen)
  simple <- c(auc(degrees[cells$from] * degrees[cells$to]), auc((seen %*% seen)[pairs]))
  sample_with <- function(model) irm_gibbs(graph, 40, 20, 2, model = model, missing = pairs)
  expect_gt(fitted_auc(sample_with("degree_corrected")), max(simple) + 0.02)
  expect_gt(fitted_auc(irm_vb(graph, missing = pairs, starts = 2)),
            fitted_auc(sample_with("bernoulli")) - 0.02)
})

test_that("held-out cells do not inform the automatic gamma", {
  x <- igraph::as_adjacency_matrix(karate, sparse = FALSE)
  cells <- list(relation = c(1L, 1L), from = c(1L, 1L), to = 2:3, value = c(1, 1))
  predict_with <- function(count) {
    x[1, 2:3] <- x[2:3, 1] <- count
    read <- function(model, ...) irm_data(x, model)
    settings <- list(sweeps = 5, warmup = 5, chains = 1)
    candidate <- cv_candidates("degree_corrected", settings, read, NULL)[[1]]
    predict_fold(candidate, cells, "presence", 1, 5, 1L, NULL)$probability
  }
  expect_identical(predict_with(1), predict_with(500))
})
