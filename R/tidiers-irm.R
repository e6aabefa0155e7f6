#' Infinite relational models as tidy tables
#'
#' `tidy()` describes the clusters, blocks, parameters or node attributes of a fit, `glance()` the
#' whole, and `augment()` each node.
#'
#' @param x A fit of the IRM.
#' @inheritParams flowblocks-tidiers
#' @param what `"clusters"`, `"blocks"`, `"parameters"` or `"attributes"`.
#' @param side `NULL` takes every node, with the labels of [igraph::membership()]. `"rows"`,
#'   `"columns"` or the name of a type takes that type alone, with its own labels, which are those
#'   of [block_matrix()].
#' @param relation The name or position of the relation whose blocks are wanted.
#' @param conf.level The probability of the central credible interval.
#' @return A tibble.
#'
#'   * `tidy()` has a row for each `cluster`, with its `size` and the mean `uncertainty` of its
#'     nodes. For `"blocks"` it has one for each pair of clusters, `from` and `to`, with all that
#'     [block_matrix()] gives for the model. For `"parameters"` it has one for each
#'     `term` that is sampled, with its posterior mean as `estimate`, `std.error`, `conf.low`,
#'     `conf.high`, `rhat` and `ess`.
#'   * For `"attributes"` it has a row for each `cluster` and `attribute`, and each `level` of a
#'     factor. The `estimate` is the mean, or the level's share, among the `n` nodes that have a
#'     value. `conf.low` and `conf.high` are Student's interval for a mean (`NA` for one node) and
#'     Jeffreys's for a share. They take the clusters as given, which the attributes helped to form.
#'   * `glance()` has one row: `nobs` (nodes), `n.clusters`, `modularity`, the mean `log.joint`,
#'     `chains`, `iter` (sweeps after warm-up), the `rhat` and `ess` of the log joint, and whether
#'     the chains agree, as `converged`. See [irm_diagnostics()].
#'   * `augment()` adds to `data` the `.cluster` and the `.uncertainty`, which is 1 less the fit's
#'     `certainty`.
#'
#'   Where nodes of several types are listed together, `type` or `.type` says which is which.
#' @seealso [flowblocks-tidiers] for Markov clustering.
#' @examples
#' set.seed(1)
#' fit <- irm_gibbs(igraph::make_graph("Zachary"), sweeps = 100, warmup = 50)
#' tidy(fit)
#' tidy(fit, "blocks")
#' tidy(fit, "parameters")
#' glance(fit)
#' augment(fit)
#' @export
tidy.flowblocks_irm <- function(x, what = "clusters", ..., side = NULL, relation = 1,
                                conf.level = 0.95) { # nolint: object_name_linter.
  x <- check_fit(x)
  call <- environment()
  level <- check_number(conf.level, 0, 1)
  find_layer(relation, x, call)
  switch(check_choice(what, c("clusters", "blocks", "parameters", "attributes")),
    clusters = tidy_clusters(irm_nodes(x, side, call)),
    blocks = tidy_blocks(x, relation, call),
    parameters = tidy_parameters(x, level),
    attributes = tidy_attributes(x, side, level, call)
  )
}

#' @rdname tidy.flowblocks_irm
#' @export
glance.flowblocks_irm <- function(x, ...) {
  x <- check_fit(x)
  found <- irm_diagnostics(x)
  new_table(
    !!!glance_partition(x), log.joint = mean(found$log_joint), chains = x$settings$chains,
    iter = x$settings$sweeps, rhat = found$rhat, ess = found$ess, converged = found$agree
  )
}

#' @rdname tidy.flowblocks_irm
#' @export
augment.flowblocks_irm <- function(x, data = NULL, by = NULL, ..., side = NULL) {
  x <- check_fit(x)
  nodes <- irm_nodes(x, side)
  add_to_nodes(nodes, data, by, c(
    if (!is.null(nodes$type)) list(.type = nodes$type),
    list(.cluster = as_cluster(nodes$membership), .uncertainty = 1 - unname(nodes$certainty))
  ))
}

# The nodes of a side, or all of them with their `type`, in the fields that a fit has.
irm_nodes <- function(fit, side, call = parent.frame()) {
  if (!is.null(side)) {
    type <- find_type(fit, side, call)
    return(c(type[c("membership", "certainty")], list(
      names = type$names, vcount = type$n, network = fit$network
    )))
  }
  types <- Filter(function(type) !type$is_layers, fit$types)
  sizes <- vapply(types, function(type) type$n, integer(1))
  list(
    membership = fit$membership, certainty = fit$certainty, names = fit$names, vcount = fit$vcount,
    network = fit$network,
    type = if (length(types) > 1) rep(names(types), sizes)[listing_order(fit)]
  )
}

tidy_clusters <- function(nodes) {
  cluster <- unname(nodes$membership)
  size <- cluster_sizes(cluster)
  new_table(
    cluster = as_cluster(seq_along(size)),
    !!!if (!is.null(nodes$type)) list(type = nodes$type[match(seq_along(size), cluster)]),
    size = size, uncertainty = group_sum(1 - nodes$certainty, cluster, length(size)) / size
  )
}

tidy_blocks <- function(fit, relation, call) {
  parts <- lapply(irm_blocks(fit, NULL, relation, call), t)
  new_table(
    from = as_cluster(col(parts$pairs)), to = as_cluster(row(parts$pairs)), !!!lapply(parts, c)
  )
}

tidy_parameters <- function(fit, level) {
  if (inherits(fit, "flowblocks_irm_vb")) {
    return(new_table(term = names(fit$parameters), estimate = unname(fit$parameters)))
  }
  parameters <- summary(fit)$parameters
  limits <- vapply(parameters$variable, function(term) {
    stats::quantile(by_chain(fit, term), 0.5 + c(-level, level) / 2, names = FALSE)
  }, numeric(2), USE.NAMES = FALSE)
  new_table(
    term = parameters$variable, estimate = parameters$mean, std.error = parameters$sd,
    conf.low = limits[1, ], conf.high = limits[2, ], rhat = parameters$rhat, ess = parameters$ess
  )
}
