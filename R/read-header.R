# Whether a table has a header, and what its names say.

# Each usual name of an edge's first end, with that of its second, in lower case and bare.
end_names <- c(
  from = "to", source = "target", src = "dst", src = "dest", src = "tgt", source = "destination",
  origin = "destination", sender = "receiver", sender = "recipient", ego = "alter",
  query = "subject", query = "target", query = "hit", qseqid = "sseqid", qacc = "sacc",
  qaccver = "saccver", bait = "prey", regulator = "target", tf = "target"
)
end_stems <- "(node|vertex|gene|protein|interactor|id|name|item)"
weight_words <- "weight|score|value|count$|similarity|strength|^(w|wt|n)$"

bare_names <- function(names) {
  gsub("[^a-z0-9]", "", tolower(iconv(names, "UTF-8", "ASCII", sub = "x")))
}

is_weight_name <- function(names) {
  grepl(weight_words, bare_names(names))
}

# The positions of the two ends among column names, or NULL. "source_id" counts as "source".
find_ends <- function(names) {
  names <- bare_names(names)
  roles <- sub("(node|gene|protein)?(id|name)?$", "", names)
  pair <- which(names(end_names) %in% roles & end_names %in% roles)[1]
  if (!is.na(pair)) {
    return(match(c(names(end_names)[pair], end_names[[pair]]), roles))
  }
  first <- grep(paste0(end_stems, "[1ax]$"), names)[1]
  second <- match(partner(names[first]), names)
  if (!is.na(second)) c(first, second)
}

# "gene2" for "gene1".
partner <- function(name) {
  paste0(sub(".$", "", name), chartr("1ax", "2by", substring(name, nchar(name))))
}

has_usual_names <- function(cells, row) {
  ends <- find_ends(cells[row, ])
  if (is.null(ends) || any(is_numeral(cells[row, ]))) {
    return(FALSE)
  }
  # Nodes can be called gene1 and gene2 as well, but then others are named like them.
  stem <- function(labels) sub("([0-9]+|[[:alpha:]])$", "", labels)
  own <- stem(cells[row, ends])
  others <- cells[-row, ends][cells[-row, ends] != rep(cells[row, ends], each = nrow(cells) - 1)]
  own[1] != own[2] || !own[1] %in% stem(others)
}

# What marks the first row as a header: "names", text above numeric "values" or "ids", "none" or
# "doubtful".
header_sign <- function(cells) {
  if (has_usual_names(cells, 1)) {
    return("names")
  }
  first <- cells[1, ]
  below <- cells[-1, , drop = FALSE]
  numerals <- matrix(is_numeral(below), nrow(below))
  numeric <- colSums(numerals) > 0 & colSums(!numerals & !is_no_value(below)) == 0
  is_text <- !is_numeral(first) & !is_no_value(first)
  titled <- which(numeric & is_text)
  if (length(titled) == 0 || any(is_numeral(first))) {
    return("none")
  }
  # A row that names a node may be an edge, perhaps with a damaged weight.
  names_a_node <- any(first[1:2] %in% below[, 1:2])
  if (length(first) > 2 && any(is_weight_name(first[titled]))) {
    "values"
  } else if (max(titled) > 2) {
    if (names_a_node) "doubtful" else "values"
  } else {
    if (names_a_node) "none" else "ids"
  }
}

take_header <- function(layout, must_fit, source) {
  names <- layout$cells[1, seq_len(filled_width(layout$cells)[1])]
  layout <- drop_rows(layout, 1L)
  widths <- filled_width(layout$cells)
  # write.table() numbers its rows, and gives that column no name.
  if (must_fit && length(widths) > 0 && all(widths == length(names) + 1)) {
    if (!all(grepl("^\"[0-9]+\"", layout$lines)) || anyDuplicated(layout$cells[, 1])) {
      abort_line(source, layout$skip + 1, "has more fields than the header has names.",
                 "Name them all with {.arg columns}.")
    }
    names <- c("", names)
  }
  layout$header <- names
  layout
}

# A header below the first row means a title that looks like an edge, or files joined end to end.
check_no_later_header <- function(layout, source) {
  cells <- layout$cells
  if (is.null(layout$header) && nrow(cells) > 2 && has_usual_names(cells, 2)) {
    abort_doubtful_row(source, layout$skip + 2, "a header", layout$lines[2])
  }
}
