# Which columns of a table are the ends and the weight. Roles are a list:
#
# names     of all the columns, "" where one has none
# ends      the positions of the two ends
# score     the positions that the weight is made from: none, one, or a score and a length
# evalue    whether that is an e-value
# name      what the weight is called in the result
# others    the positions of the other columns to return

blast_columns <- c(
  "qseqid", "sseqid", "pident", "length", "mismatch", "gapopen", "qstart", "qend", "sstart", "send",
  "evalue", "bitscore"
)

column_roles <- function(layout, score, source) {
  given <- layout$names %||% if (is_blast_table(layout$cells)) blast_columns
  names <- given %||% character(layout$span)
  # write.csv() and pandas put row numbers first, under an empty name.
  numbered <- length(names) > 2 && names[1] == "" && names[2] != ""
  ends <- find_ends(names) %||% (1:2 + (numbered || starts_with_weight(names, layout)))
  rest <- setdiff(seq_along(names), c(ends, if (numbered) 1))
  roles <- list(names = names, ends = ends, name = "weight")
  roles <- if (is.null(score)) {
    default_roles(roles, rest, layout)
  } else {
    c(roles, list(score = if (!is_ignored(score)) find_score(score, names, rest, source)))
  }
  c(roles, evalue = identical(bare_names(names[roles$score]), "evalue"))
}

# `rest` are the positions of the columns beside the ends.
default_roles <- function(roles, rest, layout) {
  names <- roles$names
  by_name <- rest[match(c("weight", "bitscore", "evalue"), bare_names(names[rest]))]
  roles$score <- by_name[!is.na(by_name)][1]
  is_hits <- !all(is.na(by_name[-1]))
  if (is.na(roles$score)) {
    # The first column after the ends, or else the last before them if its name fits.
    third <- c(rest[rest > max(roles$ends)], rev(rest[is_weight_name(names[rest])]))[1]
    roles$score <- if (holds_weights(third, names[third], layout)) third else integer()
    if (any(nzchar(names[roles$score]))) roles$name <- names[third]
  }
  if (!is_hits && !layout$abc) {
    in_use <- if (is.null(layout$names)) rest <= layout$width else names[rest] != ""
    roles$others <- setdiff(rest[in_use], roles$score)
  }
  roles
}

# As in `score,u,v`.
starts_with_weight <- function(names, layout) {
  length(names) > 2 && is_weight_name(names[1]) && !any(is_weight_name(names[2:3])) &&
    all(is_numeral(layout$cells[, 1]))
}

# Twelve columns: two names, a percentage, seven counts and two scores.
is_blast_table <- function(cells) {
  # A damaged cell must not turn it into a plain table, whose weight is the third column.
  mostly <- function(fits) mean(fits) > 0.6
  ncol(cells) >= 12 && mostly(is_numeral(cells[, 3:12])) &&
    mostly(grepl("^-?[0-9]+([.,]0+)?$", cells[, 4:10]))
}

# A few damaged numbers must not turn weights into text, which would be passed over in silence.
holds_weights <- function(column, name, layout) {
  if (is.na(column)) {
    return(FALSE)
  }
  values <- if (column <= layout$span) layout$cells[, column]
  given <- values[!is_no_value(values)]
  if (name != "") {
    return(is_weight_name(name) || isTRUE(mean(is_numeral(given)) >= 0.5))
  }
  # NetworkX writes an edge's attributes as `{'weight': 2}`.
  any(grepl("^([-+.]?[0-9]|[{]')", given)) || layout$abc && length(given) < length(values)
}

check_score <- function(score, call = parent.frame()) {
  if (is.numeric(score) && !is_ignored(score)) {
    return(check_whole(score, min = 1, call = call))
  }
  if (!is.null(score) && !is_ignored(score) && !rlang::is_string(score)) {
    abort_value(score, "NULL, NA, or the name or number of a column", "score", call)
  }
  score
}

find_score <- function(score, names, rest, source) {
  wanted <- if (identical(score, "bitscore_per_length")) c("bitscore", "length") else score
  found <- if (is.numeric(score)) score else match(wanted, names)
  if (anyNA(found)) found <- match(bare_names(wanted), bare_names(names))
  if (!all(found %in% rest)) {
    choices <- ifelse(names[rest] == "", rest, names[rest])
    abort_argument(c(
      "{.arg score} is {describe(score)}, but {.val {source$path}} has no such column of scores.",
      i = if (length(choices) > 0) "Beside the ends it has {.val {choices}}."
    ), call = source$call)
  }
  found
}
