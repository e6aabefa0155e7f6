# Pictures of a Markov clustering.

#' @rdname plot.flowblocks_fit
#' @exportS3Method ggplot2::autoplot
autoplot.flowblocks_mcl <- function(object, type = "adjacency", ..., # nolint: object_name_linter.
                                    iterations = NULL) {
  check_dots_empty(...)
  check_fit(object)
  type <- check_choice(type, c("adjacency", "sizes", "flow", "convergence"))
  check_used_by(iterations, "flow", type)
  if (object$vcount == 0) {
    return(empty_plot("The graph has no nodes."))
  }
  switch(type,
    adjacency = plot_mcl_adjacency(object),
    sizes = plot_sizes(list(object$membership)),
    flow = plot_flow(object, iterations),
    convergence = plot_chaos(object)
  )
}

mcl_side <- function(fit, title, panels = 1) {
  heatmap_side(fit$vcount, fit$names, fit$membership, title, panels)
}

plot_mcl_adjacency <- function(fit, call = parent.frame()) {
  arcs <- network_arcs(fit$network, call)
  rows <- mcl_side(fit, if (fit$settings$directed) "From" else "Node")
  columns <- mcl_side(fit, if (fit$settings$directed) "To" else "Node")
  cells <- list(row = arcs$from, column = arcs$to, value = arcs$weight)
  plot_adjacency(list(cells), rows, columns) + cluster_boxes(rows)
}

plot_flow <- function(fit, iterations, call = parent.frame()) {
  if (is.null(fit$steps)) {
    abort_argument(c(
      "This fit does not hold the flow of each iteration.",
      i = "Run {.fn mcl} with {.code keep = \"steps\"}."
    ), call = call)
  }
  iterations <- check_iterations(iterations, length(fit$steps), call)
  rows <- mcl_side(fit, "To", length(iterations))
  columns <- mcl_side(fit, "From", length(iterations))
  panels <- lapply(iterations, function(step) {
    flow <- if (step == 0) first_flow(fit$network, fit$settings$loops, call) else fit$steps[[step]]
    heatmap_pixels(matrix_cells(flow, call), rows, columns)
  })
  names(panels) <- ifelse(iterations == 0, "Start", paste("Iteration", iterations))
  legend <- if (is_binned(rows, columns)) "Mean\nflow" else "Flow"
  draw_heatmap(panels, rows, columns, legend, root = TRUE)
}

check_iterations <- function(iterations, last, call) {
  if (is.null(iterations)) {
    # The flow changes most in the early iterations.
    return(if (last <= 5) 0:last else c(0, 1:5 + round((last - 5) * (0:4 / 4)^3)))
  }
  if (!is.numeric(iterations) || !length(iterations) %in% seq_len(max_panels)) {
    abort_value(iterations, paste("NULL or 1 to", max_panels, "numbers"), "iterations", call)
  }
  vapply(iterations, check_whole, integer(1), max = last, arg = "iterations", call = call)
}

# The core's stopping rule.
converged_chaos <- 1e-4

plot_chaos <- function(fit) {
  history <- fit$history
  # Chaos can reach zero, which a logarithmic axis cannot show.
  breaks <- 10^seq(-8, 8, by = 2)
  labels <- paste0(ifelse(breaks == breaks[1], "up to ", ""), plain_numbers(breaks))
  history$drawn <- pmax(history$chaos, breaks[1])
  kept <- 100 * min(history$kept_mass)
  colour <- plot_colours[["blue"]]
  ggplot2::ggplot(history, ggplot2::aes(.data$iteration, .data$drawn)) +
    ggplot2::geom_hline(yintercept = converged_chaos, linetype = "dashed", colour = "grey40") +
    (if (nrow(history) > 1) ggplot2::geom_line(colour = colour)) +
    ggplot2::geom_point(colour = colour) +
    ggplot2::scale_x_continuous("Iteration", breaks = whole_breaks) +
    ggplot2::scale_y_log10("Chaos", breaks = breaks, labels = labels) +
    ggplot2::labs(caption = paste(
      "The run stops below the dashed line.",
      if (kept < 99.95) sprintf("Pruning kept %.1f%% of the flow in the worst iteration.", kept)
    )) +
    theme_flowblocks()
}
