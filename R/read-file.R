# One file as a data frame of edges.
read_file <- function(source, options) {
  if (!identical(options$encoding %||% "UTF-8", source$encoding)) {
    source <- decoded(source, options$encoding, tempfile("edges"))
    on.exit(unlink(source$file))
  }
  plan <- read_layout(source, options)
  voice <- file_voice(source, plan)
  roles <- column_roles(plan$sample, options$score, voice, options$ends)
  plan$kinds <- column_kinds(roles, plan$format == "abc" || is_ignored(options$score))
  if (plan$format == "sif") plan$kinds[2] <- "other"
  plan$end_names <- as.character(plan$header$cells[sort(roles$ends)])
  plan$no_end <- if (is_biogrid(roles$names)) "-" else ""
  read <- function(host) core_read_table(source$file, plan, host)
  table <- read_by_core(source, read, options$threads)
  if (is_first_row_misread(table, plan, source)) {
    return(read_file(source, replace(options, "header", FALSE)))
  }
  if (plan$format == "abc" && table$most_fields < 3) {
    roles$score <- integer()
    plan$kinds[3] <- "unused"
  }
  as_konect(edge_table(table, plan, roles, !is.null(options$score), voice), plan$konect)
}

file_voice <- function(source, plan) {
  first <- plan$sample[[1]]
  has_labels <- any(is.nan(as_numbers(first))) || identical(plan$header$names[1], "")
  settings <- c(
    sep = if (plan$sep != ",") encodeString(sub(" ", "", plan$sep), quote = "\""),
    dec = if (any(grepl("[0-9],[0-9]", plan$sample[[2]]))) "\",\"",
    skip = if (plan$skip > !is.null(plan$header$row)) plan$skip - !is.null(plan$header$row),
    header = if (is.null(plan$header$row)) "FALSE", row.names = if (has_labels) 1
  )
  settings <- c("path", sprintf("%s = %s", names(settings), settings), "check.names = FALSE")
  list(
    call = source$call, arg = "score",
    refuse = function(cause, remedy) abort_file(source, cause, remedy, parent.frame()),
    names = "Name them with {.arg columns}.", ends = "Give the columns of nodes as {.arg ends}.",
    matrix = sprintf("Read a matrix with {.code as.matrix(read.csv(%s))}.", toString(settings))
  )
}

column_kinds <- function(roles, drop_others) {
  kinds <- rep(if (drop_others) "unused" else "other", length(roles$names))
  kinds[roles$row_names] <- "unused"
  kinds[roles$score] <- "number"
  is_score <- column_keys(roles$names) %in% c(blast_columns[-(1:2)], "qlen", "slen")
  kinds[roles$hits & is_score & kinds != "unused"] <- "score"
  replace(kinds, roles$ends, "end")
}

# Settles the `doubt` from `find_header()`. The first row's nodes are numbered 1 and 2.
is_first_row_misread <- function(table, plan, source) {
  doubt <- plan$header$doubt %||% "none"
  if (doubt %in% c("names", "usual") && length(table$nodes) > 2) {
    recurs <- tabulate(unlist(table$ends)) > 1
    is_linked <- function() (recurs[table$ends[[1]]] | recurs[table$ends[[2]]])[-1]
    if (!any(recurs[1:2]) && (doubt == "usual" || all(is_linked()))) {
      abort_line(source, plan$skip + 1, "could be a header or an edge: {.val {table$nodes[1:2]}}.",
                 "Say which with {.code header = TRUE} or {.code FALSE}.")
    }
  }
  is_text <- if (doubt == "ids") is.nan(as_numbers(table$nodes))
  any(is_text) && all(vapply(table$ends, function(end) any(is_text[end]), NA))
}

edge_table <- function(table, plan, roles, is_chosen, voice) {
  nodes <- utf8::utf8_normalize(table$nodes)
  columns <- lapply(table$columns, function(x) if (is.list(x)) x[[1]][x[[2]]] else x)
  columns[sort(roles$ends)] <- lapply(table$ends, function(end) nodes[end])
  edges <- stats::setNames(columns[roles$ends], c("from", "to"))
  lone <- rows_without_hits(edges$to, roles)
  if (length(lone) > 0) edges$to[lone] <- edges$from[lone]
  weight <- role_weights(columns, roles, lone, voice$refuse)
  if (plan$format == "sif") weight <- weight %||% as.double(!columns[[2]] %in% c("", NA))
  name <- c(roles$names[roles$score], "")[1]
  is_copied <- (roles$hits || is_chosen) && !bare_names(name) %in% c("", "weight")
  edges[[if (is_copied || bare_names(name) %in% c("", "weight")) "weight" else name]] <- weight
  others <- setdiff(which(!plan$kinds %in% c("end", "unused")), if (!is_copied) roles$score)
  names <- ifelse(roles$names == "", paste0("V", seq_along(columns)), roles$names)
  list2DF(stats::setNames(c(edges, columns[others]), make.unique(c(names(edges), names[others]))))
}

# Each side of a bipartite graph counts its nodes from 1.
as_konect <- function(edges, signature) {
  if (any(grepl("^% *bip", signature))) {
    named <- function(side, ids) sprintf(side, unique(ids))[match(ids, unique(ids))]
    edges[1:2] <- Map(named, c("left_%s", "right_%s"), edges[1:2])
    attr(edges, "two_mode") <- TRUE
  }
  structure(edges, directed = if (any(grepl("^% *asym", signature))) TRUE)
}
