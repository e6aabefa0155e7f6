# Pictures of an infinite relational model: its matrices.

#' @rdname plot.flowblocks_fit
#' @exportS3Method ggplot2::autoplot
autoplot.flowblocks_irm <- function(object, type = "adjacency", ..., # nolint: object_name_linter.
                                    relation = NULL, side = NULL, nodes = NULL, variables = NULL,
                                    warmup = NULL) {
  check_dots_empty(...)
  object <- check_fit(object)
  type <- check_choice(type, c(irm_partition_plots, "trace", "cluster_counts"))
  check_used_by(variables, "trace", type)
  check_used_by(warmup, "trace", type)
  check_partition_arguments(type, relation, side, nodes)
  switch(type,
    trace = plot_trace(object, variables, warmup %||% TRUE),
    cluster_counts = plot_cluster_counts(object),
    plot_irm_partition(object, type, relation, side, nodes)
  )
}

#' @rdname plot.flowblocks_fit
#' @exportS3Method ggplot2::autoplot
autoplot.flowblocks_irm_vb <- function(object, type = "adjacency", # nolint: object_name_linter.
                                       ..., relation = NULL, side = NULL, nodes = NULL) {
  check_dots_empty(...)
  object <- check_fit(object)
  type <- check_choice(type, irm_partition_plots)
  check_partition_arguments(type, relation, side, nodes)
  plot_irm_partition(object, type, relation, side, nodes)
}

# The plots that need no draws.
irm_partition_plots <- c("adjacency", "sizes", "blocks", "coclustering")

check_partition_arguments <- function(type, relation, side, nodes, call = parent.frame()) {
  check_used_by(relation, c("adjacency", "blocks"), type, call = call)
  check_used_by(side, "coclustering", type, call = call)
  check_used_by(nodes, "coclustering", type, call = call)
}

plot_irm_partition <- function(fit, type, relation, side, nodes, call = parent.frame()) {
  if (fit$vcount == 0) {
    return(empty_plot("The graph has no nodes."))
  }
  switch(type,
    adjacency = plot_irm_adjacency(fit, choose_layers(fit, relation, call), call),
    sizes = plot_sizes(as_panels(lapply(fit$types, `[[`, "membership"))),
    blocks = plot_blocks(fit, choose_layers(fit, relation, call), call),
    coclustering = plot_coclustering(fit, side %||% "rows", nodes, call)
  )
}

# A lone panel needs no title.
as_panels <- function(panels) {
  if (length(panels) == 1) unname(panels) else panels
}

usual_layers <- 6L

# The layers to draw as panels, which share their axes.
#
# rows       their rows in `layer_table()`, named if the fit has more than one layer
# relations  the relation of each, and `networks` its data
# types      the types of the rows and of the columns, and `titles` the titles of their axes
# note       a caption, if the default left layers out
choose_layers <- function(fit, relation, call) {
  table <- layer_table(fit)
  relations <- fit$relations[table$relation]
  ends <- lapply(relations, function(relation) c(relation$rows, relation$columns))
  # Panels share a colour scale too, which links and counts can.
  scales <- Map(function(relation, ends) {
    list(ends, sub("presence", "count", cell_kind(relation)), relation$classes)
  }, relations, ends)
  like <- function(first) vapply(scales, identical, logical(1), scales[[first]])
  if (is.null(relation)) {
    rows <- utils::head(which(like(1)), usual_layers)
  } else if (length(relation) %in% seq_len(max_panels)) {
    rows <- find_layers(relation, fit, "relation", call)
  } else {
    abort_value(relation, paste("NULL or 1 to", max_panels, "relations"), "relation", call)
  }
  if (!all(like(rows[1])[rows])) {
    abort_argument(c(
      "The relations in {.arg relation} must link the same types of node, with one kind of value.",
      i = "Draw the others in a plot of their own."
    ), call = call)
  }
  names(rows) <- if (length(ends) > 1) table$name[rows]
  list(
    rows = rows, relations = relations[rows],
    networks = Map(function(own, layer) own$layers[[layer]], relations[rows], table$layer[rows]),
    types = fit$types[ends[[rows[1]]]], titles = axis_titles(relations[rows]),
    note = if (is.null(relation) && length(rows) < length(ends)) {
      sprintf("%d of %d relations: `relation` chooses others.", length(rows), length(ends))
    }
  )
}

axis_titles <- function(relations) {
  first <- relations[[1]]
  if (first$shape == "two_mode") {
    type_title(c(first$rows, first$columns))
  } else if (all(vapply(relations, `[[`, "", "shape") == "undirected")) {
    type_title(c(first$rows, first$rows))
  } else {
    c("From", "To")
  }
}

type_title <- function(types) {
  unnamed <- c(nodes = "Node", rows = "Row", columns = "Column", relations = "Relation")
  ifelse(types %in% names(unnamed), unnamed[types], plot_text(types))
}

plot_irm_adjacency <- function(fit, layers, call) {
  sides <- Map(function(type, title) {
    heatmap_side(type$n, type$names, type$membership, title, length(layers$rows))
  }, layers$types, layers$titles)
  cells <- Map(modelled_cells, layers$networks, layers$relations, list(call))
  names(cells) <- names(layers$rows)
  plot_values(cells, layers$relations, sides, layers$note) + block_lines(sides[[1]], sides[[2]])
}

plot_blocks <- function(fit, layers, call) {
  names <- layer_table(fit)$name
  blocks <- lapply(layers$rows, function(row) irm_blocks(fit, NULL, names[row], call))
  panels <- length(blocks) * max(length(layers$relations[[1]]$classes), 1)
  sides <- Map(function(count, title) {
    heatmap_side(count, title = cluster_title(title), panels = panels)
  }, dim(blocks[[1]]$pairs), layers$titles)
  plot_block_values(blocks, layers$relations, sides, layers$note)
}

plot_coclustering <- function(fit, side, nodes, call) {
  type <- find_type(fit, side, call)
  wanted <- if (is.null(nodes)) seq_len(type$n) else unique(find_nodes(nodes, type, "nodes", call))
  # Doubtful nodes go to the end of their cluster.
  wanted <- wanted[order(type$membership[wanted], -type$certainty[wanted])]
  shown <- wanted[round(seq(1, length(wanted), length.out = min(length(wanted), max_pixels)))]
  if (length(shown) == 0) {
    return(empty_plot("There are no nodes to draw."))
  }
  # With no names in the fit, positions cannot be taken for names.
  fit$types <- lapply(fit$types, replace, "names", list(NULL))
  shares <- coclustering(fit, shown, side)

  names <- node_labels(type$names, shown)
  axis <- heatmap_side(length(shown), names, type$membership[shown], "Node")
  note <- if (length(shown) < length(wanted)) {
    sprintf("An even sample of %d of the %s nodes.", length(shown), big_number(length(wanted)))
  }
  pixels <- heatmap_pixels(matrix_cells(shares), axis, axis)
  draw_heatmap(list(pixels), axis, axis, "Same\ncluster", limits = c(0, 1), note = note) +
    cluster_boxes(axis)
}
