#' Go on from an IRM fit
#'
#' Runs the chains of a fit further, from their last states, with the fit's own data, model and
#' priors. That helps where they agree but have too few effective draws. Chains that are far apart
#' seldom meet by running on: fit anew with a higher `effort` instead.
#'
#' @param object A fit from [irm_gibbs()].
#' @inheritParams irm_gibbs
#' @param sweeps,warmup Sweeps per chain that are kept, and that come before those. Without either,
#'   the run decides its own length. With one, the other is 400 sweeps, or no warm-up.
#' @return A fit, which holds only the new draws.
#' @examples
#' set.seed(1)
#' fit <- irm_gibbs(igraph::make_graph("Zachary"), sweeps = 50)
#' update(fit)
#' @importFrom stats update
#' @export
update.flowblocks_irm <- function(object, sweeps = NULL, warmup = NULL, ..., effort = 1,
                                  thin = NULL, threads = NULL, progress = TRUE) {
  check_dots_empty(...)
  fit <- check_irm_fit(object, "object")
  model <- model_of(fit)
  is_fixed <- !is.null(sweeps %||% warmup)
  settings <- irm_settings(
    model, sweeps, if (is_fixed) warmup %||% 0, if (is_fixed) fit$settings$chains, effort,
    fit$settings$split_merge, thin
  )
  sample_fit(model, c(settings, list(weights = fit$settings$weights)), fit, threads, progress)
}

# What `irm_model()` gave for this fit.
model_of <- function(fit) {
  fields <- c("n", "names", "is_layers", "alpha", "max_clusters", "given")
  list(
    types = lapply(fit$types, `[`, fields), relations = fit$relations, attributes = fit$attributes
  )
}
