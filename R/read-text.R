# From a path to lines of text, and errors that name the file and the line.
#
# A `source` is a list of the `path` as the user gave it and the user's `call`. `open_text()` adds:
#
# file          a UTF-8 file of only the lines that hold data, which may be `path` itself
# count         how many those are
# dropped       the numbers of the other lines
# is_ascii, has_quotes, has_tabs

check_path <- function(path, arg = deparse(substitute(path)), call = parent.frame()) {
  if (missing(path)) abort_argument("{.arg {arg}} is missing: give a file.", call = call)
  if (!rlang::is_string(path) || !nzchar(path)) abort_value(path, "the path of a file", arg, call)
  as.character(path)
}

new_source <- function(path, arg = deparse(substitute(path)), call = parent.frame()) {
  source <- list(path = check_path(path, arg, call), call = call)
  if (!file.exists(path)) abort_file(source, "There is no such file.")
  source
}

abort_file <- function(source, cause, remedy = NULL, envir = parent.frame()) {
  facts <- list2env(list(.path = source$path), parent = envir)
  message <- c("Can't read {.val {(.path)}}.", x = cause, i = remedy)
  abort_flowblocks("input", message, source$call, facts)
}

# `position` counts the lines that hold data. `cause` continues the sentence "Line 7 ".
abort_line <- function(source, position, cause, remedy = NULL, envir = parent.frame()) {
  abort_file(source, paste("Line", line_number(source, position), cause), remedy, envir)
}

line_number <- function(source, position) {
  data_before <- source$dropped - seq_along(source$dropped)
  sprintf("%.0f", position + findInterval(position - 1, data_before))
}

# Raises a binding's complaint about the file's content under the file's name.
name_the_file <- function(result, source, remedy = NULL) {
  suspendInterrupts(result)
  if (is.list(result) && identical(result$failure, "invalid")) {
    abort_file(source, "{result$message}", remedy)
  }
  result
}

# The file's bytes, unpacked if it is gzipped, and whether it was.
read_bytes <- function(source) {
  if (core_is_special_file(normalizePath(source$path, mustWork = FALSE))) {
    abort_file(source, "It is a folder, device or pipe, not a file.")
  }
  # The full path keeps file() from taking a name such as "stdin" for something else.
  read <- first_complaint(readBin(normalizePath(source$path), "raw", file.size(source$path)))
  if (!is.null(read$complaint)) abort_file(source, "{conditionMessage(read$complaint)}")
  bytes <- read$value
  packed <- identical(bytes[1:2], as.raw(c(0x1f, 0x8b)))
  unpack <- function(host) name_the_file(core_gunzip(bytes, host), source)
  list(bytes = if (packed) run_core(unpack, call = source$call) else bytes, packed = packed)
}

# `scratch` is a path for the cleaned copy, which the caller removes. `remedy` is advice for a
# file that is not UTF-8.
open_text <- function(source, scratch, encoding = "UTF-8", comments = TRUE, remedy = NULL) {
  content <- read_bytes(source)
  bytes <- if (encoding == "UTF-8") content$bytes else decode(content$bytes, encoding, source)
  lines <- name_the_file(core_data_lines(bytes, comments), source, remedy)
  lines <- core_value(lines, call = source$call)
  # fread() takes these extensions at their word, and tries to unpack the file.
  misnamed <- grepl("[.](b?gz|bz2|zip|tar)$", source$path)
  as_it_is <- is.null(lines$rewritten) && !content$packed && encoding == "UTF-8" && !misnamed
  failure <- if (!as_it_is) write_failure(writeBin(lines$rewritten %||% bytes, scratch))
  if (!is.null(failure)) abort_file(source, "A working copy in {.fn tempdir} failed: {failure}")
  lines$rewritten <- NULL
  c(source, lines, file = if (as_it_is) path.expand(source$path) else scratch)
}

check_encoding <- function(encoding, call = parent.frame()) {
  known <- rlang::is_string(encoding) &&
    !is.null(tryCatch(iconv("", encoding, "UTF-8"), error = function(error) NULL))
  if (!known) abort_value(encoding, "an encoding that iconv() knows", "encoding", call)
  encoding
}

# A byte that the encoding lacks becomes a control character, so that it can be told from text.
decode <- function(bytes, encoding, source) {
  decoded <- iconv(list(bytes), encoding, "UTF-8", sub = "\001", toRaw = TRUE)[[1]]
  bad <- grepRaw(as.raw(1), decoded, fixed = TRUE)
  if (length(bad) > 0) {
    line <- sum(decoded[seq_len(bad)] == charToRaw("\n")) + 1L
    abort_file(source, paste("Line", line, "is not {encoding} text."))
  }
  decoded
}

first_lines <- function(source, n) {
  readLines(normalizePath(source$file), n, encoding = "UTF-8")
}

# The one call to the reader. Nothing is left for it to guess: it gives a row for each line, and
# pads short rows. Where it gave up or repaired something, the result is its complaint instead.
split_fields <- function(..., sep, quote) {
  # After Ctrl-C, the next fread() reports that it tidied up, which says nothing about this file.
  pass_over_tidying <- function(warning) {
    tidied_up <- grepl("Previous fread() session", conditionMessage(warning), fixed = TRUE)
    if (tidied_up) tryInvokeRestart("muffleWarning")
  }
  outcome <- first_complaint(withCallingHandlers(warning = pass_over_tidying, data.table::fread(
    ..., sep = sep, quote = if (quote) "\"" else "", header = FALSE, fill = TRUE,
    na.strings = NULL, integer64 = "double", logical01 = FALSE, keepLeadingZeros = TRUE,
    encoding = "UTF-8", data.table = FALSE, showProgress = FALSE, verbose = FALSE
  )))
  # A Ctrl-C during the read is taken here. If it struck while R lazily loads one of our functions,
  # R 4.2 could leave that function unusable.
  Sys.sleep(0)
  outcome$complaint %||% unname(as.list(outcome$value))
}

# The `value` of `code`, and its first warning or error as `complaint`. The code runs on after a
# warning, so that it cleans up. Lack of memory is no complaint about a file, and stays an error.
first_complaint <- function(code) {
  complaint <- NULL
  note <- function(condition) {
    if (inherits(condition, "error") && is_out_of_memory(condition)) stop(condition)
    complaint <<- complaint %||% condition
    tryInvokeRestart("muffleWarning")
  }
  value <- tryCatch(withCallingHandlers(code, warning = note), error = note)
  list(value = value, complaint = complaint)
}
