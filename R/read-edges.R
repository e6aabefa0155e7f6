#' Read a file of edges
#'
#' Reads an edge list, plain or gzipped: the label format of the `mcl` program (`.abc`), CSV, TSV,
#' or the tabular output of BLAST or DIAMOND. A file that could mean two things gives an error with
#' the cause, the line and the argument that settles it.
#'
#' @section Layout:
#' Fields are separated by tabs, semicolons, commas or spaces. Lines that start with `#`, empty
#' rows, titles above the table and a UTF-8 byte-order mark are passed over. Any line ending will
#' do, but a field cannot hold one.
#'
#' The first row is a header only if it has the usual names of the ends (`from` and `to`, `source`
#' and `target`, `query` and `subject`, `protein1` and `protein2`, and the like) or has text above a
#' column of numbers. Usual names are found in any order. Otherwise the ends come first, after any
#' row numbers or column named like a weight.
#'
#' Labels stay text: `007` and `NA` are names. Spaces around a label go. Accents are put in their
#' composed form (NFC), so that a name typed on two systems is one node.
#'
#' @section Weights:
#' The weight is the column `weight`, or else a third column of numbers. They may have decimal
#' commas or separators of thousands. An empty field, `NA`, `N/A`, `NaN` or `NULL` gives `NA`, which
#' [mcl()] refuses and the IRM takes for unobserved. Other text is an error. A column before
#' the ends is the weight only if it is named like one: the `id` of `id,from,to` comes back as text.
#'
#' A file without a header, separated by tabs or spaces and not named `.tsv` or `.csv`, is in the
#' label format. There a weight that is left out is 1, a line without a tab is split at spaces,
#' fields after the weight are ignored, and a line of one field is passed over with a warning.
#'
#' @section BLAST and DIAMOND:
#' The twelve standard columns (`-outfmt 6` or `7`) are recognised. For another selection, give the
#' same names in `columns`. `score` can be any of them, or `"bitscore_per_length"`:
#'
#' | `score` | Weight |
#' |---|---|
#' | `"bitscore"` (the default) | The bit score |
#' | `"evalue"` | `-log10()` of the e-value, capped at 200: see [evalue_weights()] |
#' | `"pident"` | The percentage of identical positions |
#' | `"bitscore_per_length"` | The bit score over the length of the alignment |
#'
#' Each hit stays a row. [mcl()] keeps the best hit of a pair, and ignores a sequence's own.
#'
#' @param path The path of the file.
#' @inheritParams mcl
#' @param header Whether the first row of the table names its columns. `NULL` follows the rule
#'   under Layout.
#' @param score The name or number of the column to take weights from, or `NA` for none.
#' @param columns Names for the file's columns, where it has none or has the wrong ones.
#' @param sep,dec The separator of fields and the decimal mark, if they are not to be inferred.
#' @param quote Whether double quotes enclose fields. By default they do, except in a `.abc` file
#'   that has lines without them.
#' @param skip The number of lines to pass over at the top.
#' @param comments Whether a line that starts with `#` is a comment.
#' @param encoding The file's encoding, as [iconv()] names it.
#' @param threads The number of threads. `NULL` uses the cores that R was given.
#' @return A data frame with a row for each edge: `from` and `to` as text, then the weight if there
#'   is one. That is called `weight`, unless it was chosen by position and a header names it. A
#'   table's other columns follow, unless `score` is given or the table is one of hits.
#' @seealso [read_mci()] for the native format of `mcl`, and [write_clusters()].
#' @examples
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("Source;Target;Weight", "007;NA;1,5", "NA;bee;2"), path)
#' edges <- read_edges(path)
#' edges
#' mcl(edges)
#' unlink(path)
#' @export
read_edges <- function(path, ..., header = NULL, score = NULL, columns = NULL, sep = NULL,
                       dec = NULL, quote = NULL, skip = 0, comments = TRUE, encoding = "UTF-8",
                       threads = NULL) {
  check_dots_empty(...)
  options <- read_options(header, score, columns, sep, dec, quote, skip, threads)
  comments <- check_flag(comments)
  encoding <- check_encoding(encoding)
  source <- new_source(path)
  scratch <- tempfile("edges")
  on.exit(unlink(scratch))
  remedy <- "If it is text, give its {.arg encoding}, such as \"windows-1252\" or \"UTF-16\"."
  within_memory({
    source <- open_text(source, scratch, encoding, comments, remedy)
    read_table(source, options)
  })
}

read_options <- function(header, score, columns, sep, dec, quote, skip, threads,
                         call = parent.frame()) {
  if (!is.null(columns) && (!is.character(columns) || anyNA(columns) || length(columns) < 2)) {
    abort_value(columns, "the names of two or more columns", "columns", call)
  }
  list(
    header = if (!is.null(header)) check_flag(header, call = call),
    score = check_score(score, call),
    columns = columns,
    sep = if (!is.null(sep)) check_choice(sep, c("\t", ",", ";", " ", "|", ":"), call = call),
    dec = if (!is.null(dec)) check_choice(dec, c(".", ","), call = call),
    quote = if (!is.null(quote)) check_flag(quote, call = call),
    skip = check_whole(skip, call = call),
    threads = check_threads(threads, call)
  )
}

read_table <- function(source, options) {
  no_edges <- list2DF(list(from = character(), to = character()))
  skip <- options$skip - sum(source$dropped <= options$skip)
  if (source$count <= skip) {
    return(no_edges)
  }
  layout <- read_layout(source, options, skip)
  if (source$count == layout$skip) {
    return(no_edges)
  }
  roles <- column_roles(layout, options$score, source)
  body <- read_body(source, layout, roles, options)
  edges <- edge_columns(body, layout, roles, options$dec)
  # Ids that are numbers in the first lines only are no sign of a header.
  are_numbers <- function(ids) all(is_numeral(unique(ids)))
  if (layout$by_ids && !are_numbers(edges$from) && !are_numbers(edges$to)) {
    options$header <- FALSE
    return(read_table(source, options))
  }
  list2DF(edges)
}

edge_columns <- function(body, layout, roles, dec) {
  source <- body$source
  fields <- body$fields
  text <- function(column) if (is.character(column)) tidy_text(column, layout, source) else column
  number <- function(column) {
    if (is.numeric(column)) {
      return(as.double(column))
    }
    if (layout$abc) column[column == ""] <- "1"
    parse_numbers(column, dec, layout$sep, source, layout$skip)
  }
  edges <- list(from = text(fields[[roles$ends[1]]]), to = text(fields[[roles$ends[2]]]))
  if (length(body$score) > 0) {
    weight <- Reduce(`/`, lapply(fields[body$score], number))
    if (roles$evalue && any(weight < 0, na.rm = TRUE)) {
      abort_line(source, layout$skip + which.max(weight < 0), "has a negative e-value.")
    }
    edges[[roles$name]] <- if (roles$evalue) evalue_weights(weight) else weight
  }
  names <- ifelse(roles$names == "", paste0("V", seq_along(roles$names)), roles$names)
  others <- stats::setNames(lapply(fields[roles$others], text), names[roles$others])
  # As the third column of the result, numbers such as row ids would be taken for weights.
  if (length(edges) == 2 && isTRUE(roles$others[1] < max(roles$ends))) {
    others[[1]] <- as_labels(others[[1]])
  }
  stats::setNames(c(edges, others), make.unique(c(names(edges), names(others))))
}

tidy_text <- function(text, layout, source) {
  # fread() leaves a quote inside a quoted field doubled.
  doubled <- layout$quote && source$has_quotes
  if (!doubled && source$is_ascii) {
    return(text)
  }
  distinct <- unique(text)
  tidy <- if (doubled) gsub("\"\"", "\"", distinct, fixed = TRUE) else distinct
  if (!source$is_ascii) tidy <- utf8::utf8_normalize(tidy)
  if (identical(tidy, distinct)) text else tidy[match(text, distinct)]
}
