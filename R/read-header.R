# Finds the header among a file's first lines, from `read_head()`. The result has the columns'
# `names`, and the `row` and `cells` of a header that is no comment. Only all rows can settle a
# `doubt` about the first row: see `header_sign()`.
find_header <- function(head, options, source) {
  rows <- which(!head$is_note & head$filled != 1)
  is_named <- is.character(options$ends) && all(options$ends %in% unlist(head$cells[rows[1]]))
  given <- options$header %||% c(NA, TRUE)[is_named + 1]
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
  is_edge <- sign %in% c("usual", "names", "none")
  c(if (!is_edge) header_at(head, row, below, options$columns, source), list(doubt = sign))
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
  length(unique(stems(names[ends]))) > 1 || has_own_stem(head, row, rows, ends)
}

stems <- function(labels) {
  sub("([0-9]+|[[:alpha:]])$", "", labels, perl = TRUE)
}

# Nodes can be called gene1 and gene2 as well, but then others are named like them.
has_own_stem <- function(head, row, rows, ends) {
  names <- head$cells[[row]][ends]
  !stems(names[1]) %in% stems(setdiff(cells_of(head, rows, ends), names))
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
  cells <- lapply(cells, function(row) if (length(row) == 1) strsplit(row, " +")[[1]] else row)
  alike <- lengths(cells) >= max(head$width, 2) & lengths(cells) <= head$span
  is_known <- function(names) {
    all(is.na(as_numbers(names))) &&
      (!is.null(find_ends(names)) || any(number_kinds(names[-(1:2)]) != "unknown"))
  }
  at <- Find(function(at) is_known(cells[[at]]), rev(which(alike)))
  is_tag <- !grepl("^#[# ]", head$text[above]) & lengths(head$cells[above]) > 1
  tagged <- setdiff(above[alike & is_tag], above[at])
  if (length(tagged) > 0 && is.null(comments)) abort_fault(source, head$line[tagged[1]], "comment")
  if (!is.null(at)) list(names = cells[[at]])
}

# What shows a row of unknown names to be a header: "shape", or text above numeric "values" or
# "ids". Otherwise it is "usual" if like `author1,author2`, "names" if it is all text, or "none".
header_sign <- function(head, row, below) {
  cells <- head$cells[[row]]
  numbers <- as_numbers(cells)
  if (has_header_shape(head, row, below, numbers)) {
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
  if (is_named || !is_edge) {
    return(if (any(is_named, titled > 2)) "values" else "ids")
  }
  is_pair <- grepl("^(.{3,})[1Aa]\n\\1[2Bb]$", paste(cells[1:2], collapse = "\n"), perl = TRUE)
  if (is_pair && has_own_stem(head, row, below, 1:2)) "usual" else "names"
}

# A name too few, or an empty one, for row names; the numbers of a matrix's rows; or pandas's 0, 1.
has_header_shape <- function(head, row, below, numbers) {
  cells <- head$cells[[row]]
  first <- cells_of(head, below, 1)
  is_text <- is.nan(as_numbers(first))
  is_next <- head$line[row] + 1 == head$line[below[1]]
  any(
    all(length(cells) == head$width - 1, is.nan(numbers), is_next),
    all(head$filled[row] > 2, cells[1] == "" | is.nan(numbers[1]) & identical(cells[-1], first)),
    all(cells == seq_along(cells) - 1, lengths(list(cells[-1], first)) > 0, is_text),
    na.rm = TRUE
  )
}

header_at <- function(head, row, below, columns, source) {
  cells <- head$cells[[row]][seq_len(head$filled[row])]
  is_short <- all(length(below) > 0, length(cells) == head$width - 1)
  if (is.null(columns) && (is_short || any(cells[1] == "" & !is.na(as_numbers(cells))))) {
    # Row names are distinct and are no nodes, and the ends that follow are of one kind.
    first <- lapply(1:3, function(at) cells_of(head, below, at))
    is_text <- !vapply(first, function(values) are_numbers_mostly(as_numbers(values)), NA)
    is_odd <- is_text[1] & any(first[[1]] %in% first[[2]], is_text[2] != is_text[3])
    # Numbered rows rise, unless write.table() has put quotes on them.
    falls <- is.unsorted(as_numbers(first[[1]])) & !all(startsWith(head$text[below], "\""))
    if (any(is_odd, anyDuplicated(first[[1]]) > 0, falls, na.rm = TRUE)) {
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
