# Which columns of a table, in a file or a data frame, are the ends and the weight.
#
# `sample` is a named list with the first values of each column. `voice` words the errors: it has
# `refuse(cause, remedy)`, the `arg` that picks a weight, and remedies for `names`, `ends` and a
# `matrix`. The result has the columns' `names` and `keys`; the positions of the `row_names`, the
# `ends` and the `score` (none, one, or a score and a length); and whether it holds `hits`.
column_roles <- function(sample, score, voice, ends = NULL, row_names = NULL) {
  numbers <- lapply(sample, as_numbers)
  names <- names(sample)
  labels <- which(starts_with_row_names(names, numbers[[1]]))
  free <- setdiff(seq_along(names), labels)
  if (are_placeholders(names[free])) {
    names[free] <- if (is_blast_table(numbers[free])) blast_columns else ""
  }
  names[labels] <- ""
  keys <- column_keys(names)
  table <- list(
    sample = sample, names = names, keys = keys, kinds = number_kinds(keys = keys),
    numbers = numbers, is_number = vapply(numbers, are_numbers_mostly, NA), voice = voice
  )
  if (is.null(ends)) {
    named <- find_ends(keys = keys)
    if (is.null(named) || !table$keys[named[1]] %in% names(end_pairs)) {
      check_not_matrix(table, free, if (length(labels) > 0) sample[[1]] else row_names)
    }
    ends <- named %||% ends_by_position(table, free)
  } else {
    ends <- find_columns(ends, table, seq_along(names), "ends")
  }
  rest <- setdiff(free, ends)
  if (identical(score, "bitscore_per_length")) score <- c("bitscore", "length")
  list(
    names = names, keys = table$keys, row_names = labels, ends = ends,
    hits = any(table$keys %in% hit_scores),
    score = if (is.null(score)) default_score(table, ends, rest) else if (!anyNA(score)) {
      find_columns(score, table, rest, voice$arg)
    }
  )
}

# `NA` where there is no value, and NaN where it is not a number.
as_numbers <- function(values) {
  if (is.character(values)) {
    return(core_value(core_parse_numbers(enc2utf8(replace(values, is.na(values), "")))))
  }
  if (is.numeric(values)) as.double(values) else ifelse(is.na(values), NA_real_, NaN)
}

are_numbers_mostly <- function(numbers) {
  any(!is.na(numbers)) && sum(!is.na(numbers)) >= sum(is.nan(numbers))
}

# Two names, a percentage, a length and six counts, an e-value and a bit score.
is_blast_table <- function(numbers) {
  fits <- function(x) {
    whole <- Reduce(`&`, lapply(x[4:10], function(count) count >= 0 & count == trunc(count)))
    x[[4]] < 0 | whole & x[[3]] <= 100 & pmax(x[[5]], x[[6]]) <= x[[4]] & x[[11]] <= 10 &
      x[[12]] > x[[11]]
  }
  length(numbers) == 12 && sum(fits(numbers), na.rm = TRUE) > length(numbers[[1]]) / 2
}

# R and pandas write row names under an empty name, and their readers then make one up.
starts_with_row_names <- function(names, first) {
  length(names) > 2 && names[2] != "" && (names[1] == "" || !names[2] %in% c("Y", "...2") &&
    grepl("^(X|[.]{3}1|Unnamed[:.]+ ?0)$", names[1], perl = TRUE) && !anyNA(first) &&
    !anyDuplicated(first) && number_kinds(names[3]) == "unknown")
}

check_not_matrix <- function(table, free, row_names) {
  if (!table$is_number[free[1]] && setequal(table$sample[[free[1]]], table$names[free[-1]])) {
    row_names <- table$sample[[free[1]]]
    free <- free[-1]
  }
  if (!all(table$is_number[free]) || length(free) < 2 || length(table$sample[[1]]) < 2) {
    return()
  }
  cells <- unname(do.call(cbind, table$numbers[free]))
  has_labels <- anyNA(as_numbers(row_names)) || setequal(row_names, table$names[free])
  is_adjacency <- ncol(cells) > 2 && ncol(cells) == nrow(cells) &&
    isTRUE(all(cells == t(cells)) || all(diag(cells) == 0))
  ends <- stats::na.omit(c(cells[, 1:2]))
  if (has_labels || is_adjacency || all(ends %in% 0:1) || mean(ends != trunc(ends)) >= 0.4) {
    table$voice$refuse("It looks like a matrix.", table$voice[c("matrix", "ends")])
  }
}

# The first two columns, after an `id` or another known number.
ends_by_position <- function(table, free) {
  is_known <- table$is_number[free] & table$kinds[free] != "unknown" &
    !endsWith(table$keys[free], "id")
  skip <- length(free) > 2 && (is_known[1] || table$keys[free[1]] == "id") && !any(is_known[2:3])
  at <- free[skip + 1:3]
  if (!is.na(at[3]) && !table$is_number[at[3]]) {
    # As in `a binds b`.
    values <- lapply(table$sample[at], function(column) unique(as.character(column)))
    meets <- function(other) any(values[[1]] %in% values[[other]])
    if (!meets(2) && (meets(3) || length(values[[2]]) == 1 && length(values[[3]]) > 1)) {
      abort_columns(table, "The third could be an end, as much as the second.", table$voice$ends)
    }
  }
  at[1:2]
}

default_score <- function(table, ends, rest) {
  voice <- table$voice
  pick <- sprintf("Pick the weight with {.arg %1$s}, or use {.code %1$s = NA}.", voice$arg)
  as_matrix <- if (all(table$is_number[-1])) voice$matrix
  if (length(rest) > 1 && !any(nzchar(table$names))) {
    abort_columns(table, "They have no names.", c(voice$names, pick, as_matrix))
  }
  usual <- rest[match(c("weight", "bitscore", "combinedscore"), table$keys[rest], 0)]
  if (length(usual) > 0 || length(rest) == 0 || is_biogrid(table$keys)) {
    return(usual[min(length(usual), 1)])
  }
  # A few damaged numbers must not turn weights into text. NetworkX writes `{'weight': 2}`.
  could_weigh <- function(at) {
    values <- table$sample[[at]][is.nan(table$numbers[[at]])]
    table$is_number[at] || (table$kinds[at] == "strength" || table$names[at] == "") &&
      (length(values) == 0 || is.character(values) && any(grepl("^([-+.]?[0-9]|[{]')", values)))
  }
  of_kind <- function(kind) Filter(could_weigh, rest[table$kinds[rest] == kind])
  found <- Find(length, lapply(c("strength", "evalue", "reversed", "unknown"), of_kind))
  cause <- switch(c(table$kinds[found], "none")[1],
    strength = ,
    evalue = if (length(found) > 1) "{.val {doubtful}} could each be the weight.",
    reversed = "{.val {doubtful[1]}} is lowest for the closest pairs, unlike a weight.",
    unknown = if (length(rest) > 1 || found < max(ends)) "{.val {doubtful}} may hold weights."
  )
  if (!is.null(cause)) abort_columns(table, cause, c(pick, as_matrix), table$names[found])
  found
}

abort_columns <- function(table, cause, remedy, doubtful = NULL) {
  names <- table$names
  shown <- if (any(nzchar(names))) names else vapply(table$sample, function(x) format(x[1]), "")
  table$voice$refuse(c("Its {length(names)} columns are {.val {shown}}.", cause), remedy)
}

find_columns <- function(wanted, table, among, arg) {
  found <- if (is.numeric(wanted)) wanted else match(wanted, names(table$sample))
  if (!all(found %in% among) && is.character(wanted)) {
    found <- among[match(column_keys(wanted), table$keys[among])]
  }
  if (!all(found %in% among) || anyDuplicated(found)) {
    choices <- ifelse(table$names == "", seq_along(table$names), table$names)[among]
    abort_argument(c(
      "{.arg {arg}} is {.val {wanted}}, but the table has no such column.",
      i = if (length(choices) > 0) "It has {.val {choices}}."
    ), call = table$voice$call)
  }
  found
}

# DIAMOND writes `*` for the hit of a query that has none.
rows_without_hits <- function(targets, roles) {
  is_hits <- roles$hits || roles$keys[roles$ends[2]] == "sseqid"
  if (is_hits && is.character(targets)) which(targets == "*")
}

# The weights that `roles` give, or NULL. The rows that are `lone` hold a node, and no edge.
role_weights <- function(columns, roles, lone, refuse) {
  weight <- Reduce(`/`, lapply(columns[roles$score], as.double))
  if (identical(roles$keys[roles$score], "evalue")) {
    weight[lone] <- 1
    if (any(weight < 0, na.rm = TRUE) || isTRUE(mean(weight > 10, na.rm = TRUE) > 0.9)) {
      return(refuse("Its e-values are negative, or nearly all above 10.",
                    "If they are weights already, name their column {.field weight}."))
    }
    weight <- evalue_weights(weight)
  }
  if (length(lone) > 0) replace(weight %||% rep(1, length(columns[[roles$ends[1]]])), lone, 0) else weight
}
