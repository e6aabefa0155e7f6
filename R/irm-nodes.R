# Finding nodes: across relations, in pairs and in memberships.

# Puts the nodes of each type in one order in every layer. Returns types and relations.
share_types <- function(relations, call) {
  types <- list()
  for (name in unique(unlist(lapply(relations, `[`, c("rows", "columns"))))) {
    types[[name]] <- merge_nodes(node_sets(relations, name), name, call)
  }
  for (at in seq_along(relations)) {
    relation <- renumber_layers(relations[[at]], types)
    relation$open <- NULL
    if (!is.null(relation$layer_type)) {
      layers <- names(relation$layers)
      types[[relation$layer_type]] <- list(n = length(layers), names = layers, is_layers = TRUE)
    }
    relations[[at]] <- relation
  }
  list(types = types, relations = relations)
}

# Gives each type the nodes that the user lists: one vector for a single type, or a list by type.
with_type_nodes <- function(data, nodes, call) {
  types <- names(Filter(function(type) !type$is_layers, data$types))
  if (!is_plain_list(nodes)) nodes <- list(nodes)
  if (is.null(names(nodes)) && length(nodes) == length(types)) names(nodes) <- types
  if (is.null(names(nodes)) || !all(names(nodes) %in% types)) {
    abort_argument("{.arg nodes} must be a list named by type: {.val {types}}.", call = call)
  }
  for (name in names(nodes)) {
    listed <- check_nodes(nodes[[name]], data$types[[name]]$names, data$types[[name]]$n, call)
    data$types[[name]][c("n", "names")] <- list(length(listed), listed)
  }
  data$relations <- lapply(data$relations, renumber_layers, data$types)
  data
}

renumber_layers <- function(relation, types) {
  ends <- types[c(relation$rows, relation$columns)]
  replace(relation, "layers", list(lapply(relation$layers, renumber, ends[[1]], ends[[2]])))
}

# Each appearance of a type. An `open` one, from a data frame, need not list every node.
node_sets <- function(relations, type) {
  sets <- list()
  for (relation in relations) {
    ends <- list(c("n", "names"), c("n_to", "names_to"))[c(relation$rows, relation$columns) == type]
    if (length(ends) == 0) next
    sets <- c(sets, Map(function(layer, open, name) {
      list(n = layer[[ends[[1]][1]]], names = layer[[ends[[1]][2]]], open = open, layer = name)
    }, relation$layers, relation$open, names(relation$layers)))
  }
  # Complete, named sets decide the order.
  rank <- vapply(sets, function(set) 2 * set$open + is.null(set$names), 0)
  sets[order(rank)]
}

merge_nodes <- function(sets, type, call) {
  first <- sets[[1]]
  if (first$open) {
    names <- unique(unlist(lapply(sets, `[[`, "names"), use.names = FALSE))
    return(list(n = length(names), names = as.character(names), is_layers = FALSE))
  }
  for (set in sets[-1]) {
    problem <- node_mismatch(set, first)
    if (!is.null(problem)) {
      abort_input(c(
        "The relations {.val {first$layer}} and {.val {set$layer}} must have the same nodes of the
         type {.val {type}}.",
        x = "{problem}"
      ), call = call)
    }
  }
  list(n = first$n, names = first$names, is_layers = FALSE)
}

node_mismatch <- function(set, first) {
  if (!set$open && set$n != first$n) {
    return(paste0("They have ", big_number(first$n), " and ", count_of(set$n, "node"), "."))
  }
  if (is.null(set$names) || identical(set$names, first$names)) {
    return(NULL)
  }
  known <- node_labels(first$names, seq_len(first$n))
  repeated <- c(known[duplicated(known)], set$names[duplicated(set$names)])
  unknown <- setdiff(set$names, known)
  if (length(repeated) > 0) {
    paste0("Two nodes are named ", repeated[1], ", so they cannot be matched.")
  } else if (length(unknown) > 0) {
    paste0("Only the second has the node ", unknown[1], ".")
  }
}

renumber <- function(network, rows, columns) {
  ends <- list(from = list(network$names, rows), to = list(network$names_to, columns))
  for (end in names(ends)) {
    own <- ends[[end]][[1]]
    type <- ends[[end]][[2]]
    if (is.null(own) || identical(own, type$names)) next
    position <- match(own, node_labels(type$names, seq_len(type$n)))
    network[[end]] <- position[network[[end]]]
    network$missing[[end]] <- position[network$missing[[end]]]
    network["vertices"] <- list(NULL)
  }
  network[c("n", "names", "n_to", "names_to")] <- list(rows$n, rows$names, columns$n, columns$names)
  network
}

# The positions of nodes given by name (text) or by position (numbers).
find_nodes <- function(ids, type, arg, call, noun = "node") {
  check_length(ids, max_edges, arg, call)
  if (is.factor(ids)) ids <- as.character(ids)
  if (is.character(ids)) {
    found <- find_names(ids, type$names, arg, call, noun)
  } else if (is.numeric(ids) && !is.object(ids) || is.atomic(ids) && length(ids) == 0) {
    if (length(ids) > 0 && has_number_names(type$names)) {
      abort_argument(c(
        "The numbers in {.arg {arg}} are ambiguous: the {noun}s' names are numbers that differ from
         their positions.",
        i = "Give names as text, with {.fn as.character}."
      ), call = call)
    }
    found <- ids
    found[ids < 1 | ids > type$n | ids != trunc(ids)] <- NA
  } else {
    abort_value(ids, paste0(noun, " names or positions"), arg, call)
  }
  if (anyNA(found)) {
    abort_argument(c(
      "{.arg {arg}} has an unknown {noun} at place {which.max(is.na(found))}:
       {describe(ids[which.max(is.na(found))])}.",
      i = "Text means a name, and a number means a position from 1 to {big_number(type$n)}."
    ), call = call)
  }
  as.integer(found)
}

find_names <- function(ids, names, arg, call, noun) {
  shared <- if (anyDuplicated(names)) intersect(ids, names[duplicated(names)])
  if (length(shared) > 0) {
    abort_argument(c(
      "{.arg {arg}} names {.val {shared[1]}}, but more than one {noun} has that name.",
      i = "Give positions instead."
    ), call = call)
  }
  match(ids, names, incomparables = NA)
}

has_number_names <- function(names) {
  numbers <- suppressWarnings(as.double(names))
  !anyNA(numbers) && any(numbers != seq_along(numbers))
}

# One row for each layer of each relation.
layer_table <- function(data) {
  counts <- vapply(data$relations, function(relation) length(relation$layers), 0L)
  names <- unlist(lapply(data$relations, function(relation) names(relation$layers)))
  relation <- rep(seq_along(counts), counts)
  clash <- names %in% names[duplicated(names)] | (length(counts) > 1 & names == sequence(counts))
  names[clash] <- paste(names(counts)[relation], names, sep = "_")[clash]
  list(name = unname(names), relation = relation, layer = sequence(counts))
}

# Rows of `layer_table()`.
find_layers <- function(ids, data, arg, call) {
  names <- layer_table(data)$name
  find_nodes(ids, list(n = length(names), names = names), arg, call, "relation")
}

# Pairs as `relation`, `layer`, `from` and `to`. Their relation is column 3, or else `relation`.
find_pairs <- function(pairs, data, relation, arg, call) {
  layers <- layer_table(data)
  width <- if (length(layers$name) > 1 && is.null(relation)) 3 else 2
  check_pairs(pairs, width, arg, call)
  check_length(seq_len(nrow(pairs)), max_edges, arg, call)
  column <- function(at) if (is.data.frame(pairs)) pairs[[at]] else unname(pairs[, at])
  row <- if (width == 3) find_layers(column(3), data, arg, call) else relation %||% 1L
  row <- rep_len(row, nrow(pairs))
  found <- list(relation = layers$relation[row], layer = layers$layer[row], from = row, to = row)
  for (at in unique(found$relation)) {
    own <- found$relation == at
    types <- data$types[c(data$relations[[at]]$rows, data$relations[[at]]$columns)]
    found$from[own] <- find_nodes(only(column(1), own), types[[1]], arg, call)
    found$to[own] <- find_nodes(only(column(2), own), types[[2]], arg, call)
  }
  found
}

# `x[keep]`, without a copy if that is all of it.
only <- function(x, keep) {
  if (all(keep)) x else x[keep]
}

check_pairs <- function(pairs, width, arg, call) {
  if (!(is.matrix(pairs) || is.data.frame(pairs)) || ncol(pairs) != width) {
    abort_argument(c(
      "{.arg {arg}} must be a matrix or data frame with {width} columns: the two ends of each
       pair{if (width == 3) ', and its relation' else ''}.",
      i = if (is.atomic(pairs) && length(pairs) == 2) "For one pair, use {.code cbind(from, to)}."
    ), call = call)
  }
}

# Marks pairs as unobserved. Without a third column, they are so in every layer of one relation.
hide_pairs <- function(data, pairs, call) {
  if (is.null(pairs)) {
    return(data)
  }
  everywhere <- length(data$relations) == 1 && NCOL(pairs) == 2
  found <- find_pairs(pairs, data, if (everywhere) 1L, "missing", call)
  for (at in unique(found$relation)) {
    layers <- data$relations[[at]]$layers
    data$relations[[at]]$layers <- Map(function(network, layer) {
      own <- found$relation == at & (everywhere | found$layer == layer)
      network$missing <- Map(c, network$missing, list(found$from[own], found$to[own]))
      network
    }, layers, seq_along(layers))
  }
  data
}

# The order in which a fit lists the nodes of all types: that of a bipartite igraph's vertices, or
# else type after type.
listing_order <- function(data) {
  nodes <- Filter(function(type) !type$is_layers, data$types)
  vertices <- if (length(nodes) == 2) data$relations[[1]]$layers[[1]]$vertices
  if (is.null(vertices)) seq_len(sum(vapply(nodes, `[[`, 0L, "n"))) else order(vertices)
}

# Labels for each type, counted from 1 in sorted order, from a fit, a list by type or one vector.
# Only `partial` labels may be NA or leave nodes and types out.
as_label_sets <- function(x, data, arg, call, partial = FALSE) {
  types <- data$types
  if (inherits(x, "flowblocks_fit")) check_fit(x, arg, call)
  if (inherits(x, "communities") && is.list(x)) x <- fitted_labels(x, types)
  if (!is_plain_list(x)) x <- split_by_types(x, data, arg, call)
  if (is.null(names(x)) && length(x) == length(types)) names(x) <- names(types)
  if (is.null(names(x)) || !all(names(x) %in% names(types))) {
    abort_argument("The list {.arg {arg}} must be named by type: {.val {names(types)}}.",
                   call = call)
  }
  if (!partial) check_all_types(names(x), types, arg, call)
  Map(function(type, name) as_label_set(x[[name]], type, name, arg, call, partial),
      types, names(types))
}

check_all_types <- function(labelled, types, arg, call) {
  absent <- Filter(function(type) type$n > 0, types[!names(types) %in% labelled])
  if (length(absent) > 0) {
    abort_argument(c(
      "{.arg {arg}} has no labels for the type {.val {names(absent)[1]}}.",
      i = "Give a list with a vector of labels for each of {.val {names(types)}}.",
      i = if (absent[[1]]$is_layers) "Clustered relations need a label each, as nodes do."
    ), call = call)
  }
}

# A list by type for an IRM fit, which goes by position if its types have other names.
fitted_labels <- function(fit, types) {
  if (!inherits(fit, c("flowblocks_irm", "flowblocks_irm_vb"))) {
    return(stats::setNames(fit$membership, fit$names))
  }
  labels <- lapply(fit$types, `[[`, "membership")
  renamed <- length(labels) == length(types) && !setequal(names(labels), names(types))
  if (renamed) unname(labels) else labels
}

# Splits one vector by name if names tell all nodes apart, or else in the order of a fit.
split_by_types <- function(labels, data, arg, call) {
  nodes <- Filter(function(type) !type$is_layers, data$types)
  sizes <- vapply(nodes, `[[`, 0L, "n")
  if (length(sizes) == 1) {
    return(stats::setNames(list(labels), names(sizes)))
  }
  known <- if (!is.null(names(labels))) joint_names(nodes)
  if (is.atomic(labels) && !is.null(known) && !anyDuplicated(known)) {
    labels <- unname(in_node_order(labels, list(n = sum(sizes), names = known), arg, call))
  } else if (is.atomic(labels) && length(labels) == sum(sizes)) {
    labels <- labels[order(listing_order(data))]
  } else {
    rule <- paste0("a list with the labels of each type (", toString(names(sizes)), ")")
    abort_value(labels, rule, arg, call)
  }
  split(labels, factor(rep(names(sizes), sizes), names(sizes)))
}

# The names of these types' nodes, type after type, or NULL if none has names.
joint_names <- function(types) {
  if (all(vapply(types, function(type) is.null(type$names), NA))) {
    return(NULL)
  }
  unlist(lapply(types, function(type) node_labels(type$names, seq_len(type$n))), use.names = FALSE)
}

as_label_set <- function(labels, type, name, arg, call, partial) {
  if (is.null(labels)) labels <- rep(NA, if (partial) type$n else 0)
  if (!typeof(labels) %in% c("logical", "integer", "double", "character")) {
    abort_value(labels, "a vector of cluster labels", arg, call)
  }
  labels <- in_node_order(labels, type, arg, call)
  if (length(labels) != type$n) {
    abort_argument(
      "{.arg {arg}} must have {count_of(type$n, 'label')} for the type {.val {name}}, not
       {length(labels)}.",
      call = call
    )
  }
  if (!partial && anyNA(labels)) {
    abort_argument(
      "{.arg {arg}} has no label for the node {node_labels(type$names, which.max(is.na(labels)))}.",
      call = call
    )
  }
  labels <- c(unclass(labels), integer())
  match(labels, sort(unique(labels), method = "radix"))
}

# Named labels are matched to named nodes; a node without one gets NA.
in_node_order <- function(labels, type, arg, call) {
  if (is.null(names(labels)) || is.null(type$names) || identical(names(labels), type$names)) {
    return(labels)
  }
  labels[match(seq_len(type$n), find_nodes(names(labels), type, arg, call))]
}
