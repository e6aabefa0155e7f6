# Numbers as people and spreadsheets write them.

# A number whose decimal mark is `dec`, perhaps with its thousands set apart.
numeral_pattern <- function(dec) {
  between <- if (dec == ".") "[, \u00a0\u202f']" else "[. \u00a0\u202f']"
  whole <- sprintf("(?:[0-9]+|[1-9][0-9]{0,2}(?:%s[0-9]{3})+)", between)
  sprintf("^[-+]?(?:%1$s(?:[%2$s][0-9]*)?|[%2$s][0-9]+)(?:[eE][-+]?[0-9]+)?$", whole, dec)
}

is_numeral <- function(text, dec = c(".", ",")) {
  patterns <- c(vapply(dec, numeral_pattern, character(1)), "^[-+]?(?i:inf|infinity)$")
  grepl(paste(patterns, collapse = "|"), text, perl = TRUE)
}

is_no_value <- function(text) {
  text %in% c("", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")
}

# The decimal mark that the first values show, or else the one that goes with the separator. A
# column that does not fit it comes back from fread() as text, for `parse_numbers()`.
likely_mark <- function(values, sep) {
  lead <- sum(is_numeral(values, ",")) - sum(is_numeral(values, "."))
  if (lead > 0 || lead == 0 && sep == ";") "," else "."
}

# `text[i]` is on the data line `offset + i`. With `dec = NULL`, the column shows its own mark.
parse_numbers <- function(text, dec, sep, source, offset) {
  values <- unique(text)
  refuse <- function(bad, cause, remedy) {
    value <- values[bad][1]
    abort_line(source, offset + match(value, text), paste("has the weight {.val {value}},", cause),
               remedy)
  }
  absent <- is_no_value(values)
  by_point <- absent | is_numeral(values, ".")
  by_comma <- absent | is_numeral(values, ",")
  if (!all(by_point | by_comma)) {
    refuse(!by_point & !by_comma, "which is not a number.",
           "Correct it, pick another column as {.arg score}, or use {.code score = NA}.")
  }
  if (is.null(dec) && all(by_point & by_comma)) {
    # Each marked value is like 1,234. Only the mark that goes with the separator is trusted.
    dec <- likely_mark(character(), sep)
    doubtful <- grepl(setdiff(c(".", ","), dec), values, fixed = TRUE)
    if (any(doubtful)) {
      refuse(doubtful, "whose mark could set apart decimals or thousands.",
             "Give the decimal mark as {.arg dec}.")
    }
  }
  dec <- dec %||% if (sum(by_point) >= sum(by_comma)) "." else ","
  fits <- if (dec == ".") by_point else by_comma
  if (!all(fits)) refuse(!fits, "but the column's decimal mark is {.val {dec}}.", NULL)

  plain <- chartr(dec, ".", gsub(sprintf("[^-+0-9a-zA-Z%s]", dec), "", values, perl = TRUE))
  plain[absent] <- NA
  as.double(plain)[match(text, values)]
}
