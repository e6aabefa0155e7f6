# How a table is laid out, judged from its first lines. A layout is a list:
#
# sep, quote    how lines are split
# skip          the lines above the first edge: titles and the header
# header        the header's cells, or NULL
# names         those, or the names that the user gave
# width         how many fields a row may fill
# span          the most fields in a row, empty ones included
# cells         the first rows of edges, as a matrix of text
# abc           whether the rules of mcl's label format apply
# by_ids        whether the only sign of a header was text above numeric node ids

sample_lines <- 100L

read_layout <- function(source, options, skip) {
  header <- options$header
  lines <- first_lines(source, skip + sample_lines)
  lines <- lines[seq_along(lines) > skip]
  check_not_other_format(lines[1], skip + 1, source)
  extension <- tolower(tools::file_ext(sub("[.]gz$", "", source$path, ignore.case = TRUE)))
  if (extension == "sif" && is.null(options$columns)) {
    abort_file(source, "In a SIF file, the second field is a type of edge and not a node.",
               "Read it with {.code columns = c(\"from\", \"type\", \"to\")}.")
  }
  sep <- options$sep %||% guess_separator(lines, extension)
  # The label format has no quoting, but write.table() puts quotes on every line.
  quote <- options$quote %||% (extension != "abc" || all(startsWith(lines, "\"")))
  layout <- list(
    sep = sep, quote = quote, skip = skip, lines = lines,
    abc = sep %in% c("\t", " ") && !extension %in% c("csv", "tsv")
  )
  layout$cells <- sample_cells(layout, source)
  layout <- drop_rows(layout, count_titles(layout, header, source))
  # A title may have had more fields than the table.
  if (layout$skip > skip) layout$cells <- sample_cells(layout, source)
  layout$span <- ncol(layout$cells)
  if (!isFALSE(header)) check_not_matrix(layout, source)
  sign <- if (is.null(header)) header_sign(layout$cells) else if (header) "given" else "none"
  if (sign == "doubtful") {
    abort_line(source, layout$skip + 1, "is a header, or an edge whose weight is not a number.",
               "Correct the weight, or use {.code header = TRUE}.")
  }
  layout$by_ids <- sign == "ids"
  layout$width <- usual(filled_width(layout$cells))
  if (sign != "none") layout <- take_header(layout, is.null(options$columns), source)
  if (is.null(header)) check_no_later_header(layout, source)
  layout$names <- options$columns %||% layout$header
  if (!is.null(layout$names)) layout[c("width", "abc")] <- list(length(layout$names), FALSE)
  layout
}

# How the first line of another format starts, and what reads that.
other_formats <- c(
  "(mclheader" = "read_mci", "%%MatrixMarket" = "Matrix::readMM",
  "*Vertices" = "igraph::read_graph", "<?xml" = "igraph::read_graph",
  "graph [" = "igraph::read_graph"
)

check_not_other_format <- function(line, position, source) {
  reader <- other_formats[startsWith(tolower(line), tolower(names(other_formats)))]
  if (length(reader) > 0) {
    abort_line(source, position, "starts a format that is not a list of edges.",
               "Read it with {.fn {reader}}.")
  }
}

check_not_matrix <- function(layout, source) {
  cells <- layout$cells
  if (min(dim(cells)) < 3 || !identical(cells[2:3, 1], cells[1, 2:3])) {
    return(invisible())
  }
  if (all(is_numeral(cells[2:3, 2:3])) && (cells[1, 1] == "" || !any(is_numeral(cells[1, 2:3])))) {
    abort_line(source, layout$skip + 1, "names the rows below it, as in an adjacency matrix.",
               "Read a matrix with {.code as.matrix(read.csv(path, row.names = 1))}.")
  }
}

guess_separator <- function(lines, extension) {
  lines <- gsub("\"[^\"]*\"", "x", lines)
  share <- function(pattern) mean(grepl(pattern, lines))
  shares <- vapply(c("\t", ";", ","), share, numeric(1))
  # The commas of `a b 1,5` are decimal marks, and the semicolons of `a;x,b;y,1` are in names.
  if (share("^ *[^ ,;]+ +[^ ,;]+ +[0-9.]*[0-9],[0-9]+ *$") >= shares[[","]]) shares[[","]] <- 0
  if (share("^[^,]+,[^,]*[^0-9,], *[0-9.]+$") >= 0.5) shares[[";"]] <- 0
  if (shares[["\t"]] >= 0.5) {
    "\t"
  } else if (max(shares) >= 0.5 || extension == "csv" && max(shares) > 0) {
    names(which.max(shares))
  } else if (shares[["\t"]] > 0) {
    "\t"
  } else {
    " "
  }
}

sample_cells <- function(layout, source) {
  rows <- length(layout$lines)
  text <- paste0(layout$lines, "\n", collapse = "")
  matrix(unlist(split_text(text, rows, 2, layout, source)), rows)
}

drop_rows <- function(layout, count) {
  kept <- seq_along(layout$lines) > count
  layout$lines <- layout$lines[kept]
  layout$cells <- layout$cells[kept, , drop = FALSE]
  layout$skip <- layout$skip + count
  layout
}

# For each row, the position of its last field that is not empty.
filled_width <- function(cells) {
  max.col(cbind(rep(TRUE, nrow(cells)), cells != ""), ties.method = "last") - 1L
}

# The commonest value; of equally common ones, the last.
usual <- function(values) {
  values <- rev(values)
  values[which.max(tabulate(match(values, values)))]
}

# The rows above the table: those that hold no edge, and one above a usual header.
count_titles <- function(layout, header, source) {
  cells <- layout$cells
  count <- 0L
  is_preamble <- function(row) {
    !isFALSE(header) && is_above_header(layout, row) || is_title(layout, row, header, source)
  }
  while (count < nrow(cells) && is_preamble(count + 1L)) count <- count + 1L
  if (count == nrow(cells)) {
    abort_line(source, layout$skip + 1, "has one field, and no edge follows it.",
               "If the fields have an unusual separator, give it as {.arg sep}.")
  }
  count
}

is_above_header <- function(layout, row) {
  cells <- layout$cells
  if (row + 1 >= nrow(cells) || !has_usual_names(cells, row + 1)) {
    return(FALSE)
  }
  # A row as wide as the header may be an edge, but a title's words can be any number.
  sum(cells[row, ] != "") != sum(cells[row + 1, ] != "") ||
    layout$sep == " " && any(is_weight_name(cells[row + 1, -(1:2)]))
}

is_title <- function(layout, row, header, source) {
  line <- layout$lines[row]
  spaced <- layout$sep == " " || layout$abc && !grepl("\t", line, fixed = TRUE)
  words <- if (spaced) strsplit(trimws(line), "[ \t]+")[[1]] else layout$cells[row, ]
  # KONECT starts its files with lines of `%` comments.
  if (sum(words != "") < 2 || startsWith(line, "% ")) {
    return(TRUE)
  }
  spaced && !fits_rows_below(words, row, layout) && is_odd_title(words, row, layout, header, source)
}

# Where spaces separate fields, a title shows only in that the rows below are unlike it.
fits_rows_below <- function(words, row, layout) {
  below <- layout$cells[-seq_len(row), , drop = FALSE]
  alike <- if (layout$sep == " ") {
    filled_width(below) == filled_width(layout$cells)[row]
  } else {
    filled_width(below) == 1 & lengths(strsplit(below[, 1], " +")) == length(words)
  }
  names_a_node <- any(words[1:2] %in% unlist(strsplit(below[, 1:2], " ", fixed = TRUE)))
  nrow(below) == 0 || any(alike) || names_a_node && length(words) <= 3 || !is.null(find_ends(words))
}

# Two words, or two and a number, could be an edge. They are a title above an empty line or a
# comment, and where they lack both the tabs and the weights of the other rows.
is_odd_title <- function(words, row, layout, header, source) {
  position <- layout$skip + row
  set_apart <- (as.double(line_number(source, position)) + 1) %in% source$dropped
  could_be_edge <- if (length(words) == 2) {
    layout$sep == " " || usual(filled_width(layout$cells)) <= 2
  } else {
    length(words) == 3 && is_numeral(words[3])
  }
  if (set_apart || !could_be_edge) {
    return(TRUE)
  }
  if (is.null(header)) abort_doubtful_row(source, position, "a title", layout$lines[row])
  header
}

abort_doubtful_row <- function(source, position, what, line) {
  abort_line(source, position, "could be {what} or an edge: {.val {line}}.",
             "Pass over a title with {.arg skip}, or keep an edge with {.code header = FALSE}.")
}
