# What the tidiers share: tibbles, and matching a user's table to the nodes of a fit.

new_table <- function(...) {
  tibble::new_tibble(rlang::list2(...))
}

# `rbind()` for data frames of the same bare columns, without its work on row names.
stack_tables <- function(tables) {
  list2DF(do.call(Map, c(list(c), unname(tables))))
}

glance_partition <- function(fit) {
  list(nobs = fit$vcount, n.clusters = max(fit$membership, 0L), modularity = fit$modularity)
}

as_cluster <- function(labels, count = max(labels, 0L)) {
  structure(as.integer(labels), levels = as.character(seq_len(count)), class = "factor")
}

# Names where there are any, or else positions, as numbers.
node_ids <- function(fit) {
  fit$names %||% seq_len(fit$vcount)
}

# `columns` have a value for each node of the fit.
add_to_nodes <- function(fit, data, columns, call = parent.frame()) {
  nodes <- match_nodes(fit, data, call)
  nodes$table[names(columns)] <- lapply(columns, `[`, nodes$position)
  nodes$table
}

# `data` as a `table`, and the `position` in the fit of each row's node.
match_nodes <- function(fit, data, call = parent.frame()) {
  ids <- node_ids(fit)
  if (is_igraph(data)) {
    data <- vertex_table(data)
  } else if (says_nothing_of_nodes(data, fit$network)) {
    return(list(table = new_table(node = ids), position = seq_along(ids)))
  } else if (!is.data.frame(data)) {
    abort_value(data, "a data frame of nodes, a graph or NULL", "data", call)
  }
  position <- positions_by_name(fit, data, call) %||% positions_in_order(fit, data, call)
  list(table = tibble::as_tibble(data, .name_repair = "minimal"), position = position)
}

vertex_table <- function(graph) {
  columns <- igraph::vertex_attr(graph)
  if (!any(c("node", "name") %in% names(columns))) {
    columns <- c(list(node = seq_len(igraph::vcount(graph))), columns)
  }
  new_table(!!!columns)
}

says_nothing_of_nodes <- function(data, network) {
  if (is.data.frame(data)) is_edges_of(network, data) else is.null(data) || length(dim(data)) > 1
}

is_edges_of <- function(network, data) {
  ncol(data) >= 2 && is.atomic(data[[1]]) && nrow(data) == length(network$from) &&
    are_nodes_at(data[[1]], network$names, network$from) &&
    are_nodes_at(data[[2]], network$names_to, network$to)
}

# Whether `ids` are the `names` at `positions`. Spelling a number is slow, so each is spelled once.
are_nodes_at <- function(ids, names, positions) {
  if (!is.numeric(ids) || is.object(ids) || is.null(names)) {
    return(identical(as_labels(ids), names[positions]))
  }
  nodes <- number_nodes(ids, ids, call = NULL)
  identical(match(nodes$names, names)[nodes$from], positions)
}

# NULL where names say nothing. If the fit has no names, a column `node` holds positions.
positions_by_name <- function(fit, data, call) {
  ids <- as_labels(node_ids(fit))
  column <- intersect(c("node", if (!is.null(fit$names)) "name"), names(data))[1]
  row_names <- attr(data, "row.names")
  own <- if (!is.na(column)) data[[column]] else if (is.character(row_names)) row_names
  if (is.null(own) || identical(as_labels(own), ids)) {
    return(NULL)
  }
  position <- match(as_labels(own), ids)
  if (nrow(data) == 0 || !all(is.na(position))) {
    check_unambiguous(position, ids, call)
  } else if (!is.na(column)) {
    abort_input("No {.field {column}} in {.arg data} is a node of the fit.", call = call)
  }
}

positions_in_order <- function(fit, data, call) {
  if (nrow(data) != fit$vcount) {
    abort_input(c(
      "{.arg data} has {nrow(data)} row{?s}, but the fit has {count_of(fit$vcount, 'node')}.",
      i = "To match rows by name, give it a column {.field node}."
    ), call = call)
  }
  seq_len(fit$vcount)
}

check_unambiguous <- function(position, ids, call) {
  shared <- intersect(ids[position], ids[duplicated(ids)])
  if (length(shared) > 0) {
    abort_input("Can't match {.arg data} by name: several nodes are called {.val {shared[1]}}.",
                call = call)
  }
  position
}
