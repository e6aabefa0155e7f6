# The terms in which fit-checks.R describes a fit. A verdict is TRUE, FALSE or the path of a field.

# `...` are verdicts on the list `x`, named by field. Each is evaluated only if those before held.
by_field <- function(x, ...) {
  if (!is.list(x)) {
    return(FALSE)
  }
  for (at in seq_len(...length())) {
    verdict <- ...elt(at)
    if (!isTRUE(verdict)) {
      return(path_to(setdiff(...names()[at], c("", NA)), verdict))
    }
  }
  TRUE
}

path_to <- function(field, verdict) {
  c(field, if (is.character(verdict)) verdict)
}

# `x` has one element or more, and `sound()` holds for all.
by_element <- function(x, sound, named = TRUE) {
  if (!is.list(x) || length(x) == 0 || named && !has_names(x)) {
    return(FALSE)
  }
  for (at in seq_along(x)) {
    verdict <- sound(x[[at]])
    if (!isTRUE(verdict)) {
      return(path_to(node_labels(names(x), at), verdict))
    }
  }
  TRUE
}

by_column <- function(x, ...) {
  by_field(x, is.data.frame(x) && all(lengths(x) == nrow(x)), ...)
}

number_columns <- function(x, names, rows = nrow(x)) {
  by_column(x, nrow(x) == rows, by_element(stats::setNames(as.list(x)[names], names), is.numeric))
}

is_flag <- function(x) {
  isTRUE(x) || isFALSE(x)
}

are_flags <- function(x) {
  is.logical(x) && !anyNA(x)
}

is_count <- function(x, min = 0) {
  is_number(x) && x == trunc(x) && x >= min && x <= .Machine$integer.max
}

is_one_of <- function(x, choices) {
  is.character(x) && length(x) == 1 && x %in% choices
}

are_numbers <- function(x, count) {
  is.numeric(x) && length(x) == count
}

has_names <- function(x) {
  length(names(x)) > 0 && !any(names(x) %in% c("", NA))
}

are_names <- function(x, count) {
  is.null(x) || is.character(x) && length(x) == count
}

# Whole numbers from 1 to `most`.
are_positions <- function(x, most, count = length(x)) {
  are_numbers(x, count) && isTRUE(min(x, 1) == 1 && max(x, most) == most) &&
    (is.integer(x) || all(x == trunc(x)))
}

are_shares <- function(x, count = length(x)) {
  are_numbers(x, count) && isTRUE(min(x, 0) == 0 && max(x, 1) < 1 + 1e-6)
}

is_number_matrix <- function(x, rows, columns) {
  is.numeric(x) && is.matrix(x) && nrow(x) == rows && ncol(x) == columns
}
