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
  sample_fit(model, c(settings, list(arguments = fit$settings$arguments)), fit, threads, progress)
}

# What `irm_model()` gave for this fit.
model_of <- function(fit) {
  fields <- c("n", "names", "is_layers", "alpha", "max_clusters", "given")
  list(
    types = lapply(fit$types, `[`, fields), relations = fit$relations, attributes = fit$attributes
  )
}

is_irm_fit <- function(x) {
  inherits(x, c("flowblocks_irm", "flowblocks_irm_vb"))
}

prior_arguments <- c("a", "b", "gamma", "hyper", "block_prior")
model_arguments <- c(
  "model", "weights", "nodes", "attributes", "alpha", prior_arguments, "max_clusters", "given",
  "directed", "loops", "two_mode", "missing", "cluster_relations"
)

# The arguments in the caller's `frame` that say what is modelled. Those that the user left out are
# set there as they were for `fit`, if that is one. The result is NULL if the user gave none, and
# the fit is from before they were stored.
inherit_arguments <- function(fit, arg, frame = parent.frame()) {
  own <- intersect(model_arguments, ls(frame))
  is_given <- function(name) !eval(as.call(list(missing, as.name(name))), frame)
  arguments <- mget(Filter(is_given, own), frame)
  if (!is_irm_fit(fit)) {
    return(arguments)
  }
  earlier <- check_fit(fit, arg, frame)$settings$arguments
  if (!is_plain_list(earlier)) {
    return(if (length(arguments) > 0) arguments)
  }
  # Another model has other priors.
  model <- earlier[["model"]] %||% "bernoulli"
  is_other <- !identical(arguments[["model"]] %||% model, model)
  open <- setdiff(own, c(names(arguments), prior_arguments[is_other]))
  inherited <- earlier[intersect(names(earlier), open)]
  list2env(inherited, frame)
  c(arguments, inherited)
}
