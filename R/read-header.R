# Finds the header among a file's first lines, from `read_head()`. The result has the columns'
# `names`, and the `row` and `cells` of a header that is no comment. Only all rows can settle a
# `doubt` about the first: whether it is a header above numeric "ids", or an edge of unknown "names".
find_header <- function(head, options, source) {
  given <- options$header
  rows <- which(!head$is_note & head$filled != 1)
  fitting <- rows[lengths(head$cells[rows]) >= head$width - 1 & head$filled[rows] <= head$span]
  first <- c(fitting, rows)[1]
  if (head$format != "table" && !isTRUE(given)) {
    return(if (is.null(given)) header_despite_format(head, rows[1], rows))
  }
  usual <- if (!isFALSE(given)) {
    Find(function(row) has_usual_names(head, row, rows), unique(c(utils::head(fitting, 5), rows[1])))
  }
  noted <- if (is.null(usual)) noted_header(head, rows, options$comments, source)
  if (!is.null(noted) || is.na(first) || isFALSE(given)) {
    return(noted)
  }
  sign <- if (is.null(usual) && is.null(given)) header_sign(head, first, rows[rows > first])
  if (identical(sign, "names") || identical(sign, "none")) {
    return(list(doubt = sign))
  }
  c(header_at(head, usual %||% first, rows, is.null(options$columns), source), doubt = sign)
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
  is_text <- is.nan(as_numbers(cells))
  is_short <- length(cells) == head$width - 1 && all(is_text)
  is_next <- isTRUE(head$line[below[1]] == head$line[row] + 1)
  if (is_short && is_next || head$filled[row] > 2 && cells[1] == "") {
    return("shape")
  }
  if (any(!is.na(as_numbers(cells))) || length(cells) < head$width) {
    return("none")
  }
  is_number <- function(at) are_numbers_mostly(as_numbers(cells_of(head, below, at)))
  titled <- Filter(is_number, which(is_text & !grepl("^[-+.]?[0-9]", cells)))
  # A row that names a node is an edge, perhaps with a damaged weight.
  is_named <- any(number_kinds(cells[titled]) != "unknown")
  if (length(titled) == 0 || !is_named && any(cells[1:2] %in% cells_of(head, below, 1:2))) {
    return("names")
  }
  if (max(titled) > 2 || is_named) "values" else "ids"
}

header_at <- function(head, row, rows, must_fit, source) {
  cells <- head$cells[[row]][seq_len(head$filled[row])]
  below <- rows[rows > row]
  if (length(below) > 0 && length(cells) == head$width - 1) cells <- c("", cells)
  is_plain <- head$cells[[row]][1] == "" && all(is.na(as_numbers(cells)))
  if (must_fit && cells[1] == "" && !is_plain) {
    # Row names are distinct and are no nodes, and the ends that follow are of one kind.
    column <- function(at) cells_of(head, below, at)
    are_text <- vapply(1:3, function(at) !are_numbers_mostly(as_numbers(column(at))), NA)
    if (anyDuplicated(column(1)) || are_text[1] && (any(column(1) %in% column(2)) ||
                                                      are_text[2] != are_text[3])) {
      abort_line(source, head$line[row], "has one name too few for a header, and is no edge.",
                 "Pass over it with {.arg skip}, and name the columns with {.arg columns}.")
    }
  }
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
