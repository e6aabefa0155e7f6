# Choosing and checking edge weights.

is_ignored <- function(weights) {
  is.atomic(weights) && length(weights) == 1 && is.na(weights) && !is.nan(weights)
}

# `columns` are the edge attributes; `own` is the name or position of the default among them.
pick_weights <- function(weights, columns, own, edge_count, call) {
  if (is_ignored(weights)) {
    return(NULL)
  }
  if (is.character(weights) && length(weights) == 1) {
    if (!weights %in% names(columns)) {
      abort_argument(
        "{.arg weights} names {.val {weights}}, but the edges of {.arg x} have no such column.",
        call = call
      )
    }
    own <- weights
  } else if (!is.null(weights)) {
    if (!is_weight_vector(weights, edge_count)) {
      rule <- paste0("NULL, NA, a name or one number per edge (", edge_count, ")")
      abort_value(weights, rule, "weights", call)
    }
    return(as.double(weights))
  }
  column <- columns[own][[1]]
  if (is.null(column) || edge_count == 0) {
    return(NULL)
  }
  if (!is_weight_vector(column, edge_count)) {
    abort_input(c(
      "The weights in {.field {names(columns[own])}} must be numbers, not {describe(column)}.",
      i = "Convert them, or ignore them with {.code weights = NA}."
    ), call = call)
  }
  as.double(column)
}

is_weight_vector <- function(x, edge_count) {
  (is.numeric(x) || is.logical(x)) && length(x) == edge_count
}

# Whether all are finite and not negative. It allocates nothing.
are_weights <- function(x) {
  !anyNA(x) && min(x, 0) == 0 && max(x, 0) < Inf
}

check_weights <- function(network, allow_missing, by_cell, call) {
  weight <- network$weight
  if (are_weights(weight)) {
    return(network)
  }
  unobserved <- allow_missing & is.na(weight) & !is.nan(weight)
  bad <- which(!unobserved & (!is.finite(weight) | weight < 0))
  if (length(bad) > 0) abort_weight(network, bad, by_cell, call)

  network$missing <- list(from = network$from[unobserved], to = network$to[unobserved])
  fields <- c("from", "to", "weight")
  network[fields] <- lapply(network[fields], function(field) field[!unobserved])
  network
}

abort_weight <- function(network, bad, by_cell, call) {
  # Of a symmetric matrix's two cells, name the one above the diagonal.
  edge <- bad[if (by_cell) which.min(network$from[bad]) else 1]
  from <- network$from[edge]
  to <- network$to[edge]
  weight <- network$weight[edge]
  facts <- list(
    cause = if (is.na(weight)) "missing" else if (is.finite(weight)) "negative" else "infinite",
    pair = paste0(node_labels(network$names, from), "-", node_labels(network$names_to, to)),
    place = if (by_cell) sprintf("cell [%d, %d]", from, to) else paste("edge", edge)
  )
  abort_flowblocks("input", c(
    "Weights must be finite and not negative.",
    x = "The edge {pair} ({place} of {.arg x}) has the {cause} weight {weight}.",
    i = if (length(bad) > 1) "{length(bad) - 1} more weight{?s} {?is/are} not valid either."
  ), call, list2env(facts))
}
