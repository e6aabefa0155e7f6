# A data frame of edges as a network. See `as_network()`.

frame_network <- function(x, weights, directed, two_mode, call) {
  if (ncol(x) < 2) {
    abort_input("{.arg x} needs two columns for the ends of its edges, but has {ncol(x)}.",
                call = call)
  }
  check_size(0, nrow(x), call)
  # `read_edges()` passes on what a file declares.
  directed <- isTRUE(directed %||% attr(x, "directed", exact = TRUE))
  two_mode <- isTRUE(two_mode %||% attr(x, "two_mode", exact = TRUE))
  columns <- as.list(x)
  if (any(vapply(columns, NROW, 0) != nrow(x))) {
    abort_input("{.arg x} is damaged: its columns differ in length.", call = call)
  }
  roles <- frame_roles(x, chosen_column(weights, nrow(x), call), call)
  no_end <- if (is_biogrid(roles$keys)) "-"
  ends <- lapply(roles$ends, function(at) check_ends(columns[[at]], at, no_end, call))
  lone <- rows_without_hits(ends[[2]], roles)
  if (length(lone) > 0) ends[[2]][lone] <- as_labels(ends[[1]][lone])
  weighed <- edge_weights(weights, columns, roles, "column", nrow(x), lone, call)

  # The program and igraph both start with the left one of the two columns.
  sides <- if (two_mode) 1:2 else order(roles$ends)
  rows <- number_nodes(ends[[sides[1]]], ends[[if (two_mode) 1 else sides[2]]], call)
  targets <- if (two_mode) number_nodes(ends[[2]], ends[[2]], call) else rows
  check_size(length(rows$names), nrow(x), call)
  ends <- list(rows$from, targets$to)[sides]
  network <- new_network(
    ends[[1]], ends[[2]], weighed$weight, length(rows$names), rows$names, "max",
    direction = if (directed || two_mode) "directed" else "undirected",
    two_mode = two_mode, n_to = length(targets$names), names_to = targets$names, distinct = TRUE
  )
  c(network, list(origin = weighed$origin, listing = if (!two_mode) rows$by_column))
}

frame_roles <- function(x, score, call) {
  first <- seq_len(min(nrow(x), 100))
  sample <- lapply(as.list(x), function(column) {
    if (is.atomic(column) && is.null(dim(column))) column[first] else "{}"
  })
  names(sample) <- replace(names(x) %||% character(ncol(x)), is.na(names(x)), "")
  row_names <- .row_names_info(x, 0L)
  column_roles(
    sample, score, frame_voice(call),
    row_names = if (is.character(row_names)) row_names[first]
  )
}

frame_voice <- function(call) {
  list(
    call = call, arg = "weights",
    refuse = function(cause, remedy) {
      message <- c("Can't read {.arg x} as a list of edges.", bullets(cause, remedy))
      abort_flowblocks("input", message, call, parent.frame())
    },
    names = "Give the columns their {.fn names}.",
    ends = "Name the ends of edges {.field from} and {.field to}.",
    matrix = "For a matrix, use {.code as.matrix(x)}. If its first column names the rows, use
              {.code as.matrix(data.frame(x, row.names = 1, check.names = FALSE))}."
  )
}

# One column of node ids, as bare numbers or text.
check_ends <- function(ids, column, no_end, call) {
  if (!is.atomic(ids) || NCOL(ids) != 1) {
    abort_input(
      "Column {column} of {.arg x} must hold node names or numbers, not {describe(ids)}.",
      call = call
    )
  }
  is_bare <- !is.object(ids) && (is.numeric(ids) || is.character(ids))
  if (!is_bare && !anyNA(ids)) ids <- as_labels(ids)
  if (!is.null(no_end)) ids[ids == no_end] <- NA
  if (anyNA(ids)) {
    abort_input("Row {which.max(is.na(ids))} of {.arg x} has a missing node in column {column}.",
                call = call)
  }
  ids
}

# Numbers nodes as they first appear, row by row. `by_column` is each one's position if they are
# taken column by column.
number_nodes <- function(from, to, call) {
  if (typeof(from) != typeof(to)) {
    common <- if (is.numeric(from) && is.numeric(to)) as.double else as_labels
    from <- common(from)
    to <- common(to)
  }
  number <- function(from, to) {
    run_core(function(host) core_number_nodes(from, to, host), call = call)
  }
  nodes <- number(from, to)
  if (!nodes$is_ascii) {
    # One name can come in several encodings.
    text <- enc2utf8(nodes$ids)
    same <- number(text, text)$from
    if (max(same) < length(same)) {
      ids <- nodes$ids[!duplicated(same)]
      merged <- number(same[nodes$from], same[nodes$to])
      nodes <- replace(merged, "ids", list(ids))
    }
  }
  c(nodes[c("from", "to", "by_column")], list(names = as_labels(nodes$ids)))
}
