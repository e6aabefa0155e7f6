# Bringing a saved fit to today's format. One that cannot be is left for `check_fit()` to describe.

migrate_fit <- function(fit) {
  if (!is.list(fit) || !is_number(fit$format) || fit$format != 1) {
    return(fit)
  }
  tryCatch(from_format_1(fit), error = function(error) fit)
}

# Only fits of the IRM have changed.
from_format_1 <- function(fit) {
  if (inherits(fit, c("flowblocks_irm", "flowblocks_irm_vb"))) {
    # A relation had five hyperparameters, whatever its model.
    by_name <- function(values, relation) {
      stopifnot(length(values) == 5)
      names <- hyperparameter_names(relation$model, relation$separate_within)
      slots <- c(a = 1, b = 2, a_between = 1, b_between = 2, a_within = 3, b_within = 4, gamma = 5)
      stats::setNames(values[slots[names]], names)
    }
    fit$relations <- lapply(fit$relations, function(relation) {
      relation$fixed <- by_name(relation$fixed, relation)
      c(relation, list(unlisted = "zero", classes = numeric()))
    })
    if (inherits(fit, "flowblocks_irm_vb")) {
      alphas <- seq_along(fit$types)
      fit$solutions <- lapply(fit$solutions, function(solution) {
        own <- by_name(solution$parameters[-alphas], fit$relations[[1]])
        replace(solution, "parameters", list(c(solution$parameters[alphas], unname(own))))
      })
    }
    fit$attributes <- list()
    class(fit) <- append(class(fit), "flowblocks_irm_fit", match("flowblocks_fit", class(fit)) - 1)
  }
  fit$format <- 2L
  fit
}
