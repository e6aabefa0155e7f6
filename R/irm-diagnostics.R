#' Check and summarise the chains of an IRM fit
#'
#' `irm_diagnostics()` says whether the chains tell the same story, `irm_cluster_counts()` gives the
#' posterior of the number of clusters, and `summary()` adds the hyperparameters and the clusters.
#' `as_draws()` hands every sweep after the warm-up to the posterior package: the log joint, the
#' number of clusters and the hyperparameters that were learned.
#'
#' Chains *disagree* if the R-hat of their log joint (Vehtari et al. 2021) is over 1.1, or if their
#' partitions are further from each other than from themselves: by more than a quarter, plus 0.01
#' nats of variation of information. Chains that all sit on one partition agree, though R-hat may
#' then be undefined. A single chain is compared only with itself, half against half.
#'
#' Chains that disagree have not explored the same posterior, so probabilities from the fit are
#' rough. Run them for longer, with `init = fit`. Large real networks have many partitions that are
#' nearly as good as each other, and their chains may never meet: then rely on what they have in
#' common, such as [coclustering()] and predictions.
#'
#' @param fit,object,x A fit from [irm_gibbs()].
#' @param ... Must be empty.
#' @return `irm_diagnostics()` gives a list: `agree` (`NA` if the run is too short to tell), `rhat`
#'   and `ess` (bulk) of the log joint, the mean distances `within` and `between` chains for each
#'   type, and each chain's mean `log_joint`.
#'
#'   `irm_cluster_counts()` gives a data frame of `type`, `clusters` and `probability`.
#'
#'   `summary()` gives a list of the `diagnostics` and the data frames `cluster_counts`,
#'   `parameters` and `clusters`. `as_draws()` gives a `draws_array`.
#' @references Vehtari, A., Gelman, A., Simpson, D., Carpenter, B. and Bürkner, P.-C. (2021).
#'   Rank-normalization, folding, and localization: an improved R-hat for assessing convergence of
#'   MCMC. *Bayesian Analysis* 16, 667-718.
#' @examples
#' set.seed(1)
#' fit <- irm_gibbs(igraph::make_graph("Zachary"))
#' irm_diagnostics(fit)$agree
#' irm_cluster_counts(fit)
#' summary(fit)
#' posterior::summarise_draws(posterior::as_draws(fit))
#' @export
irm_diagnostics <- function(fit) {
  fit <- check_irm_fit(fit)
  log_joint <- by_chain(fit, "log_joint")
  mixing <- mixing_of(log_joint)
  mean_distance <- function(pick) {
    vapply(fit$types, function(type) mean(type$distances[pick(diag(ncol(log_joint)))]), 0)
  }
  within <- mean_distance(function(same) same == 1)
  between <- mean_distance(function(same) same == 0)
  apart <- c(mixing[["rhat"]] > 1.1, between > 1.25 * within + 0.01)
  # Distances come from a sample of the draws, and cluster counts from every sweep.
  still <- !any(c(within, between) > 0, na.rm = TRUE) && !all(is.na(c(within, between))) &&
    nrow(irm_cluster_counts(fit)) == length(fit$types)
  list(
    agree = still || (if (all(is.na(apart))) NA else !any(apart, na.rm = TRUE)),
    rhat = mixing[["rhat"]], ess = mixing[["ess"]], within = within, between = between,
    log_joint = colMeans(log_joint)
  )
}

# A column of the trace after the warm-up, as sweeps by chains.
by_chain <- function(fit, variable) {
  values <- fit$trace[[variable]][!fit$trace$warmup]
  # One partition can differ from itself in the last digits, and ranks would magnify that.
  if (variable == "log_joint") values <- round(values, 5)
  matrix(values, ncol = fit$settings$chains)
}

mixing_of <- function(values) {
  if (nrow(values) < 4) {
    return(c(rhat = NA_real_, ess = NA_real_))
  }
  # posterior warns when it caps an effective size, which is no fault of the fit.
  suppressWarnings(c(rhat = posterior::rhat(values), ess = posterior::ess_bulk(values)))
}

format_diagnostics <- function(found) {
  figures <- if (is.na(found$rhat)) {
    "R-hat and ESS of the log joint are undefined."
  } else {
    sprintf("Log joint: R-hat %.2f, ESS %.0f.", found$rhat, found$ess)
  }
  single <- length(found$log_joint) == 1
  if (is.na(found$agree)) {
    return(paste(figures, "The run is too short to judge."))
  }
  if (found$agree) {
    return(paste(figures, if (single) "One chain cannot show agreement." else "The chains agree."))
  }
  if (single) {
    return(paste(figures, "The chain has NOT settled: run it for longer."))
  }
  worst <- which.max(found$between - replace(found$within, is.na(found$within), 0))
  c(
    paste(figures, "The chains DISAGREE."),
    sprintf(
      "  Their mean log joints span %.1f; partitions differ by %.2f between chains, %.2f within.",
      diff(range(found$log_joint)), found$between[worst], found$within[worst]
    ),
    "  Treat probabilities as rough, or run longer with `init = fit`. See ?irm_diagnostics."
  )
}

#' @rdname irm_diagnostics
#' @export
irm_cluster_counts <- function(fit) {
  fit <- check_irm_fit(fit)
  tables <- lapply(names(fit$types), function(name) {
    counts <- by_chain(fit, suffixed("clusters", name, fit$types))
    shares <- tabulate(counts + 1L) / length(counts)
    data.frame(type = name, clusters = which(shares > 0) - 1L, probability = shares[shares > 0])
  })
  do.call(rbind, tables)
}

# The columns of the trace that the sampler can change.
irm_variables <- function(fit) {
  learned <- parameter_names(fit)[is.na(fixed_parameters(fit))]
  counts <- suffixed("clusters", names(fit$types), fit$types)
  c("log_joint", counts, learned)
}

#' @rdname irm_diagnostics
#' @exportS3Method posterior::as_draws
as_draws.flowblocks_irm <- function(x, ...) { # nolint: object_name_linter.
  x <- check_fit(x)
  variables <- irm_variables(x)
  values <- as.matrix(x$trace[!x$trace$warmup, variables])
  size <- c(x$settings$sweeps, x$settings$chains, length(variables))
  posterior::as_draws_array(array(values, size, list(NULL, NULL, variables)))
}

#' @rdname irm_diagnostics
#' @export
summary.flowblocks_irm <- function(object, ...) {
  check_dots_empty(...)
  object <- check_fit(object)
  variables <- irm_variables(object)
  parameters <- vapply(variables, function(variable) {
    values <- by_chain(object, variable)
    ends <- stats::quantile(values, c(0.05, 0.95), names = FALSE)
    c(mean = mean(values), sd = stats::sd(values), q5 = ends[1], q95 = ends[2], mixing_of(values))
  }, numeric(6))
  structure(list(
    data = format_relations(object), diagnostics = irm_diagnostics(object),
    cluster_counts = irm_cluster_counts(object),
    parameters = data.frame(variable = variables, t(parameters), row.names = NULL),
    clusters = cluster_table(object)
  ), class = "flowblocks_irm_summary")
}

#' @export
print.flowblocks_irm_summary <- function(x, ...) {
  writeLines(c("Infinite relational model", x$data, format_diagnostics(x$diagnostics)))
  print_table("Posterior:", x$parameters)
  counts <- x$cluster_counts
  print_table("Number of clusters:", counts[order(-counts$probability), ], 6)
  print_table("Point estimate:", x$clusters)
  invisible(x)
}

# The size and mean certainty of each cluster of each type.
cluster_table <- function(fit) {
  clusters <- Map(function(type, name) {
    size <- cluster_sizes(type$membership)
    certainty <- c(rowsum(type$certainty, type$membership)) / size
    data.frame(type = rep(name, length(size)), cluster = seq_along(size), size, certainty)
  }, fit$types, names(fit$types))
  do.call(rbind, unname(clusters))
}

print_table <- function(title, table, most = 12) {
  writeLines(c("", title))
  print(utils::head(table, most), digits = 3, row.names = FALSE)
  if (nrow(table) > most) writeLines(paste(" and", count_of(nrow(table) - most, "more row")))
}
