# The kinds of fit that are saved in fixtures/. data-raw/saved-fits.R makes them.

# Two cliques, of six nodes and of five.
saved_groups <- stats::setNames(rep(1:2, 6:5), letters[1:11])

expect_cliques <- function(fit) {
  testthat::expect_equal(fit$types[[1]]$membership %||% fit$membership, saved_groups)
}

# Each makes a fit, or goes on from the one given as `init`.
saved_fit_recipes <- local({
  cliques <- 1 * outer(saved_groups, saved_groups, "==")
  one_way <- replace(cliques, cbind(1, 7), 1)
  gibbs <- function(x, ...) {
    settings <- list(x, sweeps = 10, warmup = 20, chains = 2, ...)
    function(...) do.call(irm_gibbs, c(settings, list(...)))
  }
  by_shape <- function(model, count) {
    list(
      undirected = gibbs(count * cliques, model = model, loops = FALSE, missing = cbind(1, 2)),
      directed = gibbs(count * one_way, model = model, block_prior = "separate"),
      two_mode = gibbs(count * cliques[, -1], model = model)
    )
  }
  c(
    mcl = function() mcl(cliques, keep = "steps", overlap = "keep"),
    sweep = function() mcl_sweep(cliques, 2:3),
    bernoulli = by_shape("bernoulli", 1),
    poisson = by_shape("poisson", 3),
    degree_corrected = by_shape("degree_corrected", 3),
    negative_binomial = by_shape("negative_binomial", 2),
    lognormal = by_shape("lognormal", 2.5),
    gaussian = by_shape("gaussian", 1.5),
    categorical = by_shape("categorical", 2),
    attributes = gibbs(cliques, attributes = data.frame(age = 1:11, job = letters[saved_groups])),
    layers = gibbs(list(cliques, one_way, 1 - cliques), cluster_relations = TRUE),
    types = gibbs(list(
      talks = irm_relation(cliques, "person"),
      uses = irm_relation(3 * cliques[, 5:8], "person", "tool", model = "poisson")
    )),
    vb = function(...) irm_vb(cliques, starts = 2, ...),
    vb_two_mode = function(...) irm_vb(cliques[, -1], starts = 2, ...),
    cv = function() irm_cv(cliques, folds = 3, sweeps = 10, warmup = 20, chains = 1)
  )
})
