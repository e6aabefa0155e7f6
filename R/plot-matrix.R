#' Draw a matrix as a heatmap, with its numbers
#'
#' The picture is laid out like the printed matrix, with row 1 at the top. Zero is white, positive
#' values are blue, negative ones orange, and missing ones grey. An exact zero is written `0`, and
#' a value that only rounds to zero `0.00`.
#'
#' A matrix with more than 250 rows or columns (fewer, in panels) is binned, so that a pixel shows
#' the mean of several cells. A sparse matrix is never made dense.
#'
#' @param m A base matrix or a Matrix, or a list of them, which are drawn as panels with one colour
#'   scale. The names of the list are their titles.
#' @inheritParams mcl
#' @param numbers Whether to write the values in the cells, which is possible for up to 40 rows and
#'   columns. `NULL` does so if all panels together have at most 24, and shows a colour bar if not.
#' @param digits The number of decimals to write. Matrices of whole numbers get none.
#' @param ncol The number of panels side by side.
#' @return A ggplot, which is drawn when it is printed.
#' @seealso [flow_matrix()], and [plot.flowblocks_fit()] for pictures of fits.
#' @examplesIf rlang::is_installed("ggplot2")
#' flow <- flow_matrix(roads)
#' plot_matrix(flow)
#' plot_matrix(list(Start = flow, Expanded = flow_expand(flow)))
#' @export
plot_matrix <- function(m, ..., numbers = NULL, digits = 2, ncol = NULL) {
  call <- environment()
  check_dots_empty(...)
  if (!is.null(numbers)) numbers <- check_flag(numbers)
  digits <- check_whole(digits, max = 15)
  if (!is.null(ncol)) ncol <- check_whole(ncol, min = 1)
  matrices <- check_panels(m, call)
  need_ggplot2()

  rows <- shared_side(matrices, 1)
  columns <- shared_side(matrices, 2)
  if (isTRUE(numbers) && max(rows$n, columns$n) > max_named) {
    abort_argument(c(
      "{.arg numbers} can be written for up to {max_named} rows and columns.",
      x = "{.arg m} has {count_of(rows$n, 'row')} and {count_of(columns$n, 'column')}."
    ))
  }
  panels <- lapply(matrices, function(panel) {
    heatmap_pixels(matrix_cells(panel, call), rows, columns, dim(panel))
  })
  draw_heatmap(panels, rows, columns, numbers = numbers, digits = digits, ncol = ncol)
}

max_panels <- 100L

# A list of matrices, which has names if `m` is a list.
check_panels <- function(m, call) {
  check_panel <- function(panel, arg) {
    panel <- check_matrix(panel, arg, call)
    check_entries(panel, !is.infinite(stored_values(panel)), "finite or missing", arg, call)
    panel
  }
  if (missing(m) || !is.list(m) || is.object(m)) {
    return(list(check_panel(m, "m")))
  }
  if (length(m) == 0 || length(m) > max_panels) {
    abort_argument("{.arg m} must hold 1 to {max_panels} matrices, not {length(m)}.", call = call)
  }
  titles <- names(m) %||% character(length(m))
  titles[titles %in% ""] <- which(titles %in% "")
  structure(Map(check_panel, m, sprintf("m[[%d]]", seq_along(m))), names = titles)
}

# Panels share their axes, so these show names only if all panels have the same.
shared_side <- function(matrices, margin) {
  names <- unique(lapply(matrices, function(panel) dimnames(panel)[[margin]]))
  heatmap_side(
    max(vapply(matrices, function(panel) dim(panel)[margin], integer(1))),
    if (length(names) == 1) names[[1]],
    title = names(dimnames(matrices[[1]]))[margin], panels = length(matrices)
  )
}
