# Finds the header among a file's first lines, from `read_head()`. The result has the columns'
# `names`, and the `row` and `cells` of a header that is no comment. Only all rows can settle a
# `doubt` about the first row: see `header_sign()`.
find_header <- function(head, options, source) {
  given <- options$header %||% NA
  rows <- which(!head$is_note & head$filled != 1)
  if (head$format != "table" && !isTRUE(given)) {
    return(if (is.na(given)) header_despite_format(head, rows[1], rows))
  }
  fitting <- rows[lengths(head$cells[rows]) >= head$width - 1 & head$filled[rows] <= head$span]
  candidates <- if (!isFALSE(given)) union(utils::head(fitting, 5), utils::head(rows, 1))
  usual <- Find(function(row) has_usual_names(head, row, rows), candidates)
  noted <- if (is.null(usual)) noted_header(head, rows, options$comments, source)
  if (any(!is.null(noted), length(candidates) == 0)) {
    return(noted)
  }
  row <- usual %||% candidates[1]
  below <- rows[rows > row]
  sign <- if (all(is.null(usual), is.na(given))) header_sign(head, row, below) else "given"
  header <- if (!sign %in% c("names", "none")) header_at(head, row, below, options$columns, source)
  c(header, list(doubt = sign))
}

# A file of labels or interactions has no header, unless the usual names cannot be an edge.
header_despite_format <- function(head, row, rows) {
  if (head$format != "konect" && has_usual_names(head, row, rows)) {
    cells <- head$cells[[row]][seq_len(head$filled[row])]
    if (length(cells) > 2) list(row = row, cells = cells, names = cells) else list(doubt = "usual")
  }
}

cells_of <- function(head, rows, columns) {
  c(vapply(head$cells[rows], `[`, character(length(columns)), columns))
}

has_usual_names <- function(head, row, rows) {
  names <- if (!is.na(row)) head$cells[[row]]
  ends <- if (length(names) > 1 && all(is.na(as_numbers(names)))) {
    find_ends(names) %||% if (are_placeholders(names)) which(names != "")[1:2]
  }
  if (length(ends) == 0 || anyNA(ends)) {
    return(FALSE)
  }
  # Nodes can be called gene1 and gene2 as well, but then others are named like them.
  stems <- function(labels) sub("([0-9]+|[[:alpha:]])$", "", labels, perl = TRUE)
  own <- unique(stems(names[ends]))
  length(own) > 1 || !own %in% stems(setdiff(cells_of(head, rows, ends), names))
}

# A `# Fields:` line, or a `#` line above the data with the table's number of fields.
noted_header <- function(head, rows, comments, source) {
  declared <- head$text[startsWith(head$text, "# Fields:")]
  if (length(declared) > 0) {
    names <- strsplit(sub("^# Fields: *", "", declared[1]), ", *")[[1]]
    keys <- column_keys(names)
    names <- ifelse(keys %in% names(hit_synonyms) & !duplicated(keys), keys, names)
    return(if (length(names) > 1) list(names = names))
  }
  above <- which(startsWith(head$text, "#") & head$is_note & seq_along(head$text) < min(rows, Inf))
  cells <- core_value(core_split_lines(sub("^#+ *", "", head$text[above]), head))
  alike <- lengths(cells) >= max(head$width, 2) & lengths(cells) <= head$span
  is_known <- function(names) {
    all(is.na(as_numbers(names))) &&
      (!is.null(find_ends(names)) || any(number_kinds(names[-(1:2)]) != "unknown"))
  }
  at <- Find(function(at) is_known(cells[[at]]), rev(which(alike)))
  tagged <- setdiff(above[alike & !grepl("^#[# ]", head$text[above])], above[at])
  if (length(tagged) > 0 && is.null(comments)) abort_fault(source, head$line[tagged[1]], "comment")
  if (!is.null(at)) list(names = cells[[at]])
}

# What shows a row of unknown names to be a header: "shape", or text above numeric "values" or
# "ids". Otherwise "names" if it is all text, or "none".
header_sign <- function(head, row, below) {
  cells <- head$cells[[row]]
  numbers <- as_numbers(cells)
  is_next <- identical(head$line[below[1]], head$line[row] + 1)
  if (all(length(cells) == head$width - 1, is.nan(numbers), is_next) ||
        all(head$filled[row] > 2, cells[1] == "")) {
    return("shape")
  }
  if (any(!is.na(numbers), length(cells) < head$width)) {
    return("none")
  }
  is_number <- function(at) are_numbers_mostly(as_numbers(cells_of(head, below, at)))
  titled <- Filter(is_number, which(is.nan(numbers) & !grepl("^[-+.]?[0-9]", cells)))
  # A row that names a node is an edge, perhaps with a damaged weight.
  is_edge <- length(titled) == 0 || any(cells[1:2] %in% cells_of(head, below, 1:2))
  is_named <- any(number_kinds(cells[titled]) != "unknown")
  if (is_named) "values" else if (is_edge) "names" else if (max(titled) > 2) "values" else "ids"
}

header_at <- function(head, row, below, columns, source) {
  cells <- head$cells[[row]][seq_len(head$filled[row])]
  is_short <- length(below) > 0 && length(cells) == head$width - 1
  if (is.null(columns) && (is_short || any(cells[1] == "" & !is.na(as_numbers(cells))))) {
    # Row names are distinct and are no nodes, and the ends that follow are of one kind.
    first <- lapply(1:3, function(at) cells_of(head, below, at))
    is_text <- !vapply(first, function(values) are_numbers_mostly(as_numbers(values)), NA)
    is_odd <- is_text[1] & any(first[[1]] %in% first[[2]], is_text[2] != is_text[3])
    if (is_odd || anyDuplicated(first[[1]])) {
      abort_line(source, head$line[row], "has one name too few for a header, and is no edge.",
                 "Pass over it with {.arg skip}, and name the columns with {.arg columns}.")
    }
  }
  cells <- c(""[is_short], cells)
  list(row = row, cells = cells, names = cells)
}

# Lines above the table are a title, unless one could be an edge of this graph.
check_titles <- function(head, titles, rows, source) {
  if (length(titles) > 0 && all(head$filled[!head$is_note] == 1)) {
    abort_line(source, head$line[titles[1]], "has one field, and no edge follows it.",
               "If the fields have an unusual separator, give it as {.arg sep}.")
  }
  for (row in titles) {
    words <- if (head$filled[row] == 1) strsplit(head$text[row], " +")[[1]] else head$cells[[row]]
    if (length(words) == head$width && any(words[1:2] %in% cells_of(head, rows, 1:2))) {
      abort_line(source, head$line[row], "could be a title or an edge: {.val {head$text[row]}}.",
                 "Pass over a title with {.arg skip}, or keep an edge with {.code header = FALSE}.")
    }
  }
}
