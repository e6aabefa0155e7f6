# The cells that `irm_cv()` holds out. Non-links are sampled without being listed.

usual_non_links <- 20000
# The most that `sample.int()` draws from.
max_sampled_cells <- 4.5e15

# A data frame of `relation` (a row of `layer_table()`), `from`, `to`, `value`, `fold` and `weight`.
# `sampled` is the share of the relation's non-links that are held out in some fold.
cv_cells <- function(model, folds, non_links, call) {
  places <- layer_table(model)
  grids <- Map(function(relation, layer) {
    cell_grid(relation$layers[[layer]], relation, call)
  }, unname(model$relations[places$relation]), places$layer)
  links <- sum(vapply(grids, function(grid) length(grid$links$from), 0))
  zeros <- vapply(grids, `[[`, 0, "zeros")
  if (links < folds) {
    abort_argument(
      "{.arg x} has {count_of(links, 'observed link')}, too few for {folds} {.arg folds}.",
      call = call
    )
  }
  wanted <- non_links %||% max(links, usual_non_links)
  counts <- pmin(zeros, ceiling(wanted * (zeros / max(sum(zeros), 1))))
  cells <- stack_tables(Map(layer_cells, grids, counts, seq_along(grids)))

  # Dealing in turn gives each fold its share of each relation's links and non-links.
  turn <- order(cells$value == 0, cells$relation, sample.int(nrow(cells)))
  cells$fold <- replace(turn, turn, rep_len(seq_len(folds), nrow(cells)))
  cells[c("relation", "from", "to", "value", "fold", "weight", "sampled")]
}

# Numbers a layer's cells from 0, row by row. An undirected layer has only its upper triangle.
#
# starts, first  each row's first number, and the column that it stands for
# taken          the sorted numbers of all that is not an observed non-link; `zeros` counts the rest
# links          the observed links
cell_grid <- function(network, relation, call) {
  rows <- seq_len(network$n)
  first <- if (relation$shape == "undirected") rows else rep(1L, network$n)
  ends <- cumsum(c(0, network$n_to - first + 1))
  if (max(ends) > max_sampled_cells) {
    abort_input("{.arg x} has more than 4.5e15 pairs of nodes, too many to sample.", call = call)
  }
  number <- function(from, to) ends[from] + to - first[from]
  listed <- stats::setNames(modelled_cells(network, relation, call), c("from", "to", "value"))
  listed <- lapply(listed, only, listed$to >= first[listed$from])
  taken <- sort(unique(c(number(listed$from, listed$to), if (!relation$loops) number(rows, rows))))
  list(
    starts = ends[rows], first = first, taken = taken,
    zeros = if (relation$unlisted == "zero") max(ends) - length(taken) else 0,
    links = lapply(listed, only, !is.na(listed$value))
  )
}

# All links of a layer, and `count` of its non-links.
layer_cells <- function(grid, count, relation) {
  rank <- sort(sample.int(grid$zeros, count, useHash = count <= grid$zeros / 2)) - 1
  # Before the k-th taken cell come `taken[k] - (k - 1)` free ones.
  number <- rank + findInterval(rank, grid$taken - seq_along(grid$taken) + 1)
  from <- findInterval(number, grid$starts)
  to <- as.integer(number - grid$starts[from] + grid$first[from])
  sampled <- if (count > 0) count / grid$zeros else 1
  links <- length(grid$links$from)
  size <- links + count
  list2DF(list(
    relation = rep(relation, size), from = c(grid$links$from, from), to = c(grid$links$to, to),
    value = c(grid$links$value, numeric(count)),
    weight = rep(c(1, 1 / sampled), c(links, count)), sampled = rep(sampled, size)
  ))
}
