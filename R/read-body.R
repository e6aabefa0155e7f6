# Splits the rows of a table, and makes sure that each line became one whole edge.

# Returns the `fields` as a list of columns, the positions of the `score` among them, and the
# `source`, which no longer counts any line that was passed over.
read_body <- function(source, layout, roles, options) {
  # The rows may all be shorter than the header.
  present <- ncol(sample_cells(layout, source))
  split <- function(as_text) {
    split_fields(
      file = source$file, skip = layout$skip, sep = layout$sep, quote = layout$quote,
      colClasses = list(character = as_text[as_text <= present]), nThread = options$threads
    )
  }
  rows <- source$count - layout$skip
  # Where the decimal mark may be a comma, a point may set thousands apart.
  by_comma <- identical(options$dec %||% if (layout$sep == ";") ",", ",")
  fields <- split(c(roles$ends, if (by_comma) roles$score))
  if (layout$abc && !is_regular(fields, rows, roles)) {
    return(read_ragged_labels(source, layout, roles, options))
  }
  check_split(fields, rows, layout, source)
  # fread() takes `#DIV/0!` for NA, and may find dates: such a column is judged from its text.
  doubtful <- function(column) !is.character(column) && (!is.numeric(column) || anyNA(column))
  if (any(vapply(fields[roles$score], doubtful, NA))) fields <- split(c(roles$ends, roles$score))
  while (length(fields) < length(roles$names)) fields <- c(fields, list(character(rows)))
  check_rows(fields, layout, roles, source)
  list(fields = fields, score = roles$score, source = source)
}

is_split <- function(fields, rows) {
  length(fields) > 0 && !inherits(fields, "condition") && length(fields[[1]]) == rows
}

first_empty <- function(column) {
  data.table::chmatch("", column)
}

# Whether the first lines of a file of labels spoke for all of it.
is_regular <- function(fields, rows, roles) {
  is_split(fields, rows) && length(fields) == length(roles$names) &&
    is.na(first_empty(fields[[roles$ends[2]]]))
}

# Finds the line at which fread() gave up, or joined lines.
check_split <- function(fields, rows, layout, source) {
  if (is_split(fields, rows)) {
    return(invisible())
  }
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
  lines <- first_lines(source, source$count)[seq(layout$skip + 1, source$count)]
  untabbed <- !grepl("\t", lines, fixed = TRUE)
  spaces <- if (layout$quote) "(?<![^ ])\"[^\"]*\"(*SKIP)(*FAIL)| +" else " +"
  lines[untabbed] <- gsub(spaces, "\t", trimws(lines[untabbed]), perl = TRUE)

  lone <- which(!grepl("\t.*[^\t ]", lines))
  if (length(lone) > 0) {
    numbers <- as.double(line_number(source, layout$skip + lone))
    cli::cli_warn(
      "Passed over {length(lone)} line{?s} of one field in {.val {source$path}}, starting with
       line {line_number(source, layout$skip + lone[1])}.",
      class = "flowblocks_warning_input", call = source$call
    )
    source$dropped <- sort(c(source$dropped, numbers))
    lines <- lines[-lone]
  }
  width <- max(roles$ends, roles$score, 3)
  lines <- sub(sprintf("^((?:[^\t]*\t){%d}[^\t]*).*", width - 1), "\\1",
               paste0(lines, strrep("\t", width)), perl = TRUE)
  layout$sep <- "\t"
  fields <- split_text(lines, layout, source)
  # Weights may start below the first lines.
  late <- is.null(options$score) && length(roles$names) < 3 && any(fields[[3]] != "")
  check_rows(fields, layout, roles, source)
  list(fields = fields, score = if (late) 3L else roles$score, source = source)
}

split_text <- function(lines, layout, source) {
  # fread() drops the separator unless the first line has one.
  fields <- split_fields(
    text = paste0(c(paste0("x", layout$sep, "x"), lines), "\n", collapse = ""),
    sep = layout$sep, quote = layout$quote, colClasses = "character", nThread = 1
  )
  if (is_split(fields, length(lines) + 1)) fields <- lapply(fields, `[`, -1)
  check_split(fields, length(lines), layout, source)
  fields
}
