#' Markov clustering at several inflations
#'
#' Runs [mcl()] at each inflation, scores the clusterings and measures how far apart they are. The
#' graph is converted once, and each fit is identical to that of `mcl()`. Under a
#' `future::plan()`, the values run on its [workers][flowblocks-workers].
#'
#' @section Choosing a value:
#' No score knows the right answer. Modularity favours coarse clusterings and efficiency fine ones,
#' so their peaks bracket the useful range. Within it, look for a stretch where the distance between
#' neighbours is small: there the clusters belong to the graph more than to the setting. See
#' `vignette("file-to-table")`.
#'
#' @inheritParams mcl
#' @param inflation Up to 1,000 distinct numbers greater than 1.
#' @return A list of class `flowblocks_sweep`, in the order of `inflation`:
#'
#'   * `fits`: the results of [mcl()], named by their inflation, as in `sweep$fits[["1.4"]]`.
#'   * `sizes`: a list of each fit's cluster sizes.
#'   * `scores`: a data frame with a row for each `inflation`. It has the columns of
#'     [partition_scores()], `iterations`, `converged`, and these distances, which are `NA` where
#'     there is no such neighbour:
#'     * `distance_lower`, `distance_higher`: the split/join distance, as in `clm dist`, to the
#'       clustering at the next lower and the next higher inflation. It counts nodes, up to twice
#'       their number.
#'     * `not_nested`: the part of `distance_lower` that is not mere splitting. It is 0 when each
#'       cluster lies within one at the lower inflation.
#' @seealso [autoplot.flowblocks_sweep()] for the plot, and [flowblocks-tidiers].
#' @examples
#' sweep <- mcl_sweep(igraph::make_graph("Zachary"), c(1.4, 2, 3, 4))
#' sweep
#' sweep$fits[["2"]]
#' @export
mcl_sweep <- function(x, inflation = c(1.4, 2, 4, 6), ..., expansion = 2, loops = "max",
                      weights = NULL, nodes = NULL, directed = FALSE, prune = mcl_prune(),
                      overlap = "cut", max_iter = 1000, keep = "clusters", threads = NULL,
                      progress = TRUE) {
  check_dots_empty(...)
  call <- environment()
  inflation <- check_inflations(inflation)
  settings <- lapply(inflation, function(value) {
    mcl_settings(value, expansion, loops, directed, prune, overlap, max_iter, keep, call)
  })
  threads <- check_threads(threads)
  progress <- check_flag(progress)
  network <- read_network(x, weights, settings[[1]]$directed)
  network <- with_nodes(network, nodes)
  within_memory(run_sweep(network, settings, inflation, threads, progress, call))
}

run_sweep <- function(network, settings, inflation, threads, progress, call) {
  runs <- if (has_workers() && length(settings) > 1) {
    map_workers(lapply(settings, mcl_task, network = network), run_mcl_task, threads)
  } else {
    lapply(settings, function(value) run_mcl_in_batches(network, value, threads, progress, call))
  }
  listed <- in_listed_order(network, call)
  fits <- Map(function(run, value) new_mcl_fit(run, listed, value, call), runs, settings)
  memberships <- lapply(runs, `[[`, "membership")
  scores <- list2DF(c(
    list(inflation = inflation),
    score_partitions(network, memberships, threads, call),
    neighbour_distances(memberships, inflation),
    list(
      iterations = vapply(fits, function(fit) fit$iterations, integer(1)),
      converged = vapply(fits, function(fit) fit$converged, logical(1))
    )
  ))
  names(fits) <- names(memberships) <- inflation_names(inflation)
  sizes <- lapply(memberships, cluster_sizes)
  sweep <- list(fits = fits, sizes = sizes, scores = scores, format = fit_format)
  structure(sweep, class = "flowblocks_sweep")
}

check_inflations <- function(inflation, call = parent.frame()) {
  if (!is.numeric(inflation) || length(inflation) == 0) {
    abort_value(inflation, "one or more numbers", "inflation", call)
  }
  check_length(inflation, 1000, call = call)
  again <- anyDuplicated(c(inflation))
  if (again > 0) abort_argument("{.arg inflation} has {inflation[again]} twice.", call = call)
  as.double(inflation)
}

# The 1.4 from `seq()` is 1.4000000000000001, and must still be found as "1.4".
inflation_names <- function(inflation) {
  short <- sprintf("%.15g", inflation)
  if (anyDuplicated(short)) as_labels(inflation) else short
}

neighbour_distances <- function(memberships, inflation) {
  rising <- order(inflation)
  lower <- rising[-length(rising)]
  higher <- rising[-1]
  halves <- vapply(seq_along(lower), function(step) {
    split_join(memberships[[higher[step]]], memberships[[lower[step]]])
  }, integer(2))
  at <- function(values, distances) replace(rep(NA_integer_, length(rising)), values, distances)
  list(
    distance_lower = at(higher, halves[1, ] + halves[2, ]),
    distance_higher = at(lower, halves[1, ] + halves[2, ]),
    not_nested = at(higher, halves[1, ])
  )
}

#' @export
print.flowblocks_sweep <- function(x, ...) {
  check_fit(x)
  scores <- x$scores
  fit <- x$fits[[1]]
  share <- function(values) sprintf("%.3f", values)
  writeLines(sprintf(
    "Markov clustering of %s at %s", count_of(fit$vcount, "node"),
    count_of(nrow(scores), "inflation")
  ))
  print(row.names = FALSE, data.frame(
    scores[c("inflation", "clusters", "largest", "singletons")],
    modularity = share(scores$modularity), efficiency = share(scores$efficiency),
    mass = share(scores$mass_fraction), area = share(scores$area_fraction),
    moved = ifelse(is.na(scores$distance_lower), "", scores$distance_lower)
  ))
  writeLines(c(
    if (nrow(scores) > 1) "`moved` is the split/join distance from the next lower inflation.",
    if (!all(scores$converged)) {
      paste("NOT converged at inflation", toString(scores$inflation[!scores$converged]))
    },
    format_origin(fit$network), if (fit$mirrored) mirrored_note
  ))
  invisible(x)
}

#' @export
as.data.frame.flowblocks_sweep <- function(x, ...) {
  check_fit(x)
  x$scores
}
