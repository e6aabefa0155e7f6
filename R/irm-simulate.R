#' Draw a graph from the infinite relational model
#'
#' Draws labels from the Chinese restaurant process, a link probability for each block from
#' Beta(`a`, `b`), and then each link. It takes time proportional to the edges and blocks, so a
#' small `a / b` gives large sparse graphs quickly.
#'
#' @param n The number of nodes, or for two-mode data the numbers of rows and of columns: up to 10
#'   million.
#' @param alpha The concentration: larger values give more clusters.
#' @param ... Must be empty: later arguments are named.
#' @param a,b One number each, or `c(within = , between = )` for the blocks within and between
#'   clusters.
#' @param directed,loops Whether a one-mode graph is directed, and whether it may have loops.
#' @return An igraph object. The vertex attribute `cluster` holds the labels, with cluster 1 the
#'   largest, and the graph attribute `probabilities` the blocks. A two-mode graph is bipartite,
#'   with the rows first and each side's labels counted from 1. More than 5,000 clusters or 100
#'   million expected edges are refused.
#' @examples
#' set.seed(1)
#' graph <- irm_simulate(
#'   120, alpha = 1.5, a = c(within = 10, between = 1), b = c(within = 1, between = 15),
#'   directed = TRUE, loops = TRUE
#' )
#' table(igraph::V(graph)$cluster)
#' round(graph$probabilities, 2)
#' @export
irm_simulate <- function(n, alpha = 1, ..., a = 1, b = 1, directed = FALSE, loops = FALSE) {
  check_dots_empty(...)
  call <- environment()
  if (missing(n)) abort_argument("{.arg n} is missing: give the number of nodes.")
  two_mode <- is.numeric(n) && length(n) == 2
  n <- vapply(if (two_mode) n else list(n), check_whole, 0L, max = 1e7, arg = "n", call = call)
  alpha <- check_hyper(alpha, "alpha", call)
  values <- list(a = between_within(a, "a", call), b = between_within(b, "b", call))
  check_one_mode(is_separate(values, NULL, call), two_mode, call)
  shapes <- do.call(rbind, values)
  if (anyNA(shapes)) abort_argument("{.arg a} and {.arg b} need values for all blocks.")
  directed <- check_flag(directed) && !two_mode
  loops <- check_flag(loops) || two_mode

  labels <- lapply(unname(n), draw_restaurant, alpha, call)
  members <- rep_len(lapply(labels, function(z) split(seq_along(z), z)), 2)
  symmetric <- !directed && !two_mode
  probabilities <- draw_probabilities(lengths(members), shapes, two_mode, symmetric)
  ends <- draw_links(members, probabilities, symmetric, call)
  if (!loops) ends <- ends[, ends[1, ] != ends[2, ], drop = FALSE]
  if (two_mode) ends[2, ] <- ends[2, ] + n[1]

  graph <- igraph::add_edges(igraph::make_empty_graph(sum(n), directed), c(ends))
  graph <- igraph::set_vertex_attr(graph, "cluster", value = unlist(labels))
  if (two_mode) graph <- igraph::set_vertex_attr(graph, "type", value = rep(c(FALSE, TRUE), n))
  igraph::set_graph_attr(graph, "probabilities", probabilities)
}

# Node i opens a table with probability alpha / (alpha + i - 1), or else sits with an earlier node.
draw_restaurant <- function(n, alpha, call) {
  earlier <- seq_len(n) - 1
  pick <- stats::runif(n) * (earlier + alpha)
  if (sum(pick >= earlier) > 5000) {
    abort_argument(c("The draw has over 5,000 clusters.", i = "Lower {.arg alpha}."), call = call)
  }
  follows <- ifelse(pick < earlier, floor(pick) + 1, earlier + 1)
  while (any(follows != follows[follows])) follows <- follows[follows]
  relabel_by_size(follows)
}

draw_probabilities <- function(clusters, shapes, two_mode, symmetric) {
  place <- 1 + diag(!two_mode, clusters[1], clusters[2])
  drawn <- array(stats::rbeta(length(place), shapes[1, place], shapes[2, place]), clusters)
  if (symmetric) drawn[lower.tri(drawn)] <- t(drawn)[lower.tri(drawn)]
  drawn
}

# A matrix with the two ends of each link in a column.
draw_links <- function(members, probabilities, symmetric, call) {
  cells <- outer(as.double(lengths(members[[1]])), lengths(members[[2]]))
  if (symmetric) cells[lower.tri(cells)] <- 0
  if (sum(cells * probabilities) > 1e8) {
    abort_argument(c(
      "The graph would have about {big_number(signif(sum(cells * probabilities), 2))} edges.",
      i = "Lower {.arg n}, or raise {.arg b} to make it sparser."
    ), call = call)
  }
  counts <- stats::rbinom(length(cells), cells, probabilities)
  blocks <- lapply(which(counts > 0), function(block) {
    place <- arrayInd(block, dim(cells))
    rows <- members[[1]][[place[1]]]
    sparse <- counts[block] <= cells[block] / 2
    chosen <- sample.int(cells[block], counts[block], useHash = sparse) - 1
    from <- rows[chosen %% length(rows) + 1]
    to <- members[[2]][[place[2]]][chosen %/% length(rows) + 1]
    # A block within a cluster holds each undirected pair twice.
    rbind(from, to)[, !symmetric | place[1] != place[2] | from <= to]
  })
  matrix(as.integer(unlist(blocks)), nrow = 2)
}
