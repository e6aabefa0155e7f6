# A relation's cells as its model sees them: with repeats joined, and without what is left out.

# A layer's links, and its unobserved cells as NA. An undirected pair is listed both ways.
modelled_cells <- function(network, relation, call = parent.frame()) {
  links <- network_arcs(network, call)
  if (relation$model == "bernoulli") links$weight[] <- 1
  hidden <- network_arcs(unobserved_network(network, relation), call)
  cell <- function(arcs) arcs$from + as.double(network$n) * (arcs$to - 1)
  seen <- (relation$loops | links$from != links$to) & !cell(links) %in% cell(hidden)
  list(
    row = c(links$from[seen], hidden$from), column = c(links$to[seen], hidden$to),
    value = c(links$weight[seen], rep(NA, length(hidden$from)))
  )
}

# A layer's unobserved pairs as its edges.
unobserved_network <- function(network, relation) {
  hidden <- network$missing
  direction <- if (identical(relation$shape, "undirected")) "undirected" else "directed"
  network[c("from", "to", "weight", "direction")] <- list(hidden$from, hidden$to, NULL, direction)
  network
}

# The numbers of linked and of unobserved pairs, over all layers.
count_cells <- function(relation) {
  rowSums(vapply(relation$layers, function(layer) {
    cells <- modelled_cells(layer, relation)
    counted <- (relation$shape != "undirected" | cells$row <= cells$column) &
      (relation$loops | cells$row != cells$column)
    c(links = sum(counted & !is.na(cells$value)), unobserved = sum(counted & is.na(cells$value)))
  }, c(links = 0, unobserved = 0)))
}

# The degrees on each side of a relation, over all its layers.
observed_degrees <- function(relation) {
  cells <- lapply(relation$layers, modelled_cells, relation)
  field <- function(name) unlist(lapply(cells, `[[`, name), use.names = FALSE)
  sizes <- relation$layers[[1]][c("n", if (relation$shape != "undirected") "n_to")]
  Map(function(size, end) {
    c(rowsum(c(field("value"), numeric(size)), c(field(end), seq_len(size)), na.rm = TRUE))
  }, sizes, c("row", "column")[seq_along(sizes)])
}
