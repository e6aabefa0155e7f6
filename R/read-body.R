# Splits the rows of a table, and makes sure that each line became one whole edge.

# Returns the `fields` as a list of columns, the positions of the `score` among them, and the
# `source`, which no longer counts any line that was passed over.
read_body <- function(source, layout, roles, options) {
  # The rows may all be shorter than the header.
  cells <- sample_cells(layout, source)
  present <- ncol(cells)
  dec <- options$dec %||% likely_mark(cells[, intersect(roles$score, seq_len(present))], layout$sep)
  split <- function(as_text) {
    split_fields(
      file = source$file, skip = layout$skip, sep = layout$sep, quote = layout$quote,
      dec = if (dec == layout$sep) "." else dec,
      colClasses = list(character = as_text[as_text <= present]),
      # OpenMP ends the process if it cannot start a thread.
      nThread = core_affordable_threads(options$threads)
    )
  }
  rows <- source$count - layout$skip
  fields <- split(c(roles$ends, if (dec == layout$sep) roles$score))
  if (layout$abc && !is_regular(fields, layout, roles, source)) {
    return(read_ragged_labels(source, layout, roles, options))
  }
  if (!is_split(fields, rows)) abort_split(fields, rows, layout, source)
  # fread() takes `#DIV/0!` for NA, and may find dates: such a column is judged from its text.
  doubtful <- function(column) !is.character(column) && (!is.numeric(column) || anyNA(column))
  if (any(vapply(fields[roles$score], doubtful, NA))) fields <- split(c(roles$ends, roles$score))
  while (length(fields) < length(roles$names)) fields <- c(fields, list(character(rows)))
  check_rows(fields, layout, roles, source)
  list(fields = fields, score = roles$score, source = source)
}

is_split <- function(fields, rows) {
  length(fields) > 1 && !inherits(fields, "condition") && length(fields[[1]]) == rows
}

first_empty <- function(column) {
  find_in_order("", column) %||% NA
}

# Whether the first lines of a file of labels spoke for all of it.
is_regular <- function(fields, layout, roles, source) {
  is_split(fields, source$count - layout$skip) && length(fields) == length(roles$names) &&
    is.na(first_empty(fields[[roles$ends[2]]])) && (layout$sep == "\t" || !source$has_tabs)
}

# Finds the line at which fread() gave up, or joined lines.
abort_split <- function(fields, rows, layout, source) {
  lines <- first_lines(source, layout$skip + rows)[layout$skip + seq_len(rows)]
  sep <- sprintf(if (layout$sep == " ") "[%s]+" else "[%s]", layout$sep)
  if (layout$quote) {
    opening <- sprintf("(^|%s) *\"", sep)
    quoted <- sprintf("%s(?:[^\"]|\"\")*\" *(?=%s|$)", opening, sep)
    lines <- gsub(quoted, "\\1x", lines, perl = TRUE)
    unclosed <- grep(opening, lines)
    if (length(unclosed) > 0) {
      abort_line(source, layout$skip + unclosed[1], "has a quote that does not end with its field.",
                 "If quotes are part of the names, use {.code quote = FALSE}.")
    }
  }
  counts <- lengths(strsplit(paste0(trimws(lines, whitespace = " "), "x"), sep))
  wide <- which(counts > (layout$span %||% Inf))
  if (length(wide) > 0) abort_wide(source, layout, wide[1])
  if (inherits(fields, "condition")) abort_file(source, "{conditionMessage(fields)}")
  abort_file(source, "Its {rows} lines do not give as many rows.")
}

abort_wide <- function(source, layout, row) {
  abort_line(
    source, layout$skip + row, "has more than the table's {layout$width} fields.",
    "A name or number that holds the separator needs quotes around it."
  )
}

check_rows <- function(fields, layout, roles, source) {
  from <- fields[[roles$ends[1]]]
  to <- fields[[roles$ends[2]]]
  empty <- c(first_empty(from), first_empty(to))
  if (!all(is.na(empty))) {
    abort_line(source, layout$skip + min(empty, na.rm = TRUE), "lacks an end of its edge.")
  }
  if (!layout$abc) {
    for (column in fields[-seq_len(layout$width)]) {
      filled <- if (is.character(column)) column != "" else !is.na(column)
      if (any(filled)) abort_wide(source, layout, which.max(filled))
    }
  }
  # In files joined end to end, a second header would otherwise pass for an edge without a weight.
  heads <- layout$header[roles$ends]
  if (length(heads) > 0 && length(roles$score) == 0) {
    again <- which(from == heads[1])
    again <- again[to[again] == heads[2]]
    if (length(again) > 0) {
      abort_line(source, layout$skip + again[1], "repeats the header.",
                 "Remove it. If it is an edge, use {.code header = FALSE} and {.arg skip}.")
    }
  }
}

# The label format lets each line choose its separator and its number of fields. This rewrites the
# lines with tabs and one number of fields, and splits those.
read_ragged_labels <- function(source, layout, roles, options) {
  width <- max(roles$ends, roles$score, 3)
  rows <- source$count - layout$skip
  layout$sep <- "\t"
  fields <- split_text(with_even_fields(source, layout, width), rows, width, layout, source)

  lone <- which(fields[[2]] == "" & fields[[3]] == "")
  if (length(lone) > 0) {
    numbers <- line_number(source, layout$skip + lone)
    cli::cli_warn(
      "Passed over {length(lone)} line{?s} of one field in {.val {source$path}}, starting with
       line {numbers[1]}.",
      class = "flowblocks_warning_input", call = source$call
    )
    source$dropped <- sort(c(source$dropped, as.double(numbers)))
    fields <- lapply(fields, `[`, -lone)
  }
  # Weights may start below the first lines.
  late <- is.null(options$score) && length(roles$names) < 3 && any(fields[[3]] != "")
  check_rows(fields, layout, roles, source)
  list(fields = fields, score = if (late) 3L else roles$score, source = source)
}

# The rows as one string, since R slows down when it holds a string for each of millions of lines.
with_even_fields <- function(source, layout, width) {
  connection <- file(normalizePath(source$file), "rb")
  on.exit(close(connection))
  readLines(connection, layout$skip)
  text <- readChar(connection, file.size(source$file), useBytes = TRUE)
  rewrite <- function(text, ...) gsub(..., x = text, perl = TRUE, useBytes = TRUE)
  # Spaces stay in a line that has a tab, and within quotes.
  spared <- paste0("^[^\t\n]*\t[^\n]*", if (layout$quote) "|(?<![^ \n])\"[^\"\n]*\"")
  text |>
    rewrite("(?m)^ +", "") |>
    rewrite(sprintf("(?m)(?:%s)(*SKIP)(*FAIL)| +", spared), "\t") |>
    rewrite(sprintf("(?m)^(?:[^\t\n]*\t){%d}[^\t\n]*\\K\t[^\n]*", width - 1), "")
}

# `text` has `rows` lines. The result has `width` columns or more.
split_text <- function(text, rows, width, layout, source) {
  # fread() drops the separator unless the first line has one.
  first <- paste0(strrep(paste0("x", layout$sep), width - 1), "x\n")
  Encoding(text) <- "UTF-8"
  fields <- split_fields(
    text = paste0(first, text), sep = layout$sep, quote = layout$quote, dec = ".",
    colClasses = "character", nThread = 1
  )
  if (!is_split(fields, rows + 1)) abort_split(fields, rows, layout, source)
  lapply(fields, `[`, -1)
}
