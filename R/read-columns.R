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
  cells <- layout$cells
  names <- layout$names %||% if (is_blast_table(cells)) blast_columns
  named <- !is.null(names)
  names <- names %||% character(layout$span)
  # write.csv() and pandas put row numbers first, under an empty name.
  numbered <- named && length(names) > 2 && names[1] == "" && names[2] != ""
  ends <- find_ends(names) %||% (1:2 + (numbered || starts_with_weight(names, layout)))
  rest <- setdiff(seq_along(names), c(ends, if (numbered) 1))
  bare <- bare_names(names)
  hits <- any(c("evalue", "bitscore") %in% bare[rest])

  chosen <- if (is.null(score)) {
    default_score(bare, rest, ends, layout, named)
  } else if (!is_ignored(score)) {
    find_score(score, names, rest, source)
  }
  kept <- if (named) rest[names[rest] != ""] else if (!layout$abc) rest[rest <= layout$width]
  own_name <- is.null(score) && !hits && length(chosen) == 1 && named &&
    !bare[chosen] %in% c("", "weight")
  list(
    names = names, ends = ends, score = chosen, evalue = identical(bare[chosen], "evalue"),
    name = if (own_name) names[chosen] else "weight",
    others = if (!hits && is.null(score)) setdiff(kept, chosen)
  )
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

default_score <- function(bare, rest, ends, layout, named) {
  by_name <- match(c("weight", "bitscore", "evalue"), bare[rest])
  if (!all(is.na(by_name))) {
    return(rest[by_name[!is.na(by_name)][1]])
  }
  # The first of the others, or the first after the ends where an id or the like comes before them.
  third <- c(rest[rest > max(ends)], rev(rest))[1]
  if (is.na(third) || third > ncol(layout$cells)) {
    return(NULL)
  }
  values <- layout$cells[, third]
  given <- values[!is_no_value(values)]
  numeric <- if (named) {
    is_weight_name(bare[third]) || length(given) > 0 && mean(is_numeral(given)) >= 0.5
  } else {
    any(grepl("^[-+.]?[0-9]", given)) || layout$abc && (length(given) == 0 || any(values == ""))
  }
  if (numeric) third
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
