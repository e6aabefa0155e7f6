#' Seven crossings and the roads between them
#'
#' A graph small enough to follow Markov clustering by hand. Crossings 1 to 4 are all joined to one
#' another, and so are 5 to 7. One road, from 2 to 5, connects the two districts.
#'
#' @format A symmetric 7 by 7 matrix of zeros and ones, with the names `"1"` to `"7"`.
#' @source The example in rishida's introduction to the Markov cluster algorithm, a blog post in
#'   Japanese (2013).
#' @seealso [flow_matrix()], and `vignette("mcl", package = "flowblocks")`.
#' @examples
#' roads
#' mcl(roads)
"roads"

#' A directed graph with six planted clusters
#'
#' A graph drawn from the infinite relational model. The clusters came from a Chinese restaurant
#' process with `alpha = 1.5`, and the link probabilities from Beta(10, 1) within clusters and
#' Beta(1, 15) between them. The nodes are in random order.
#'
#' @format A list of two:
#'
#'   * `adjacency`: a 120 by 120 matrix of zeros and ones, in which `[i, j]` is the arc from `i` to
#'     `j`. It has 3,611 arcs, of which 111 are loops.
#'   * `labels`: each node's planted cluster. The six clusters have 40, 23, 23, 13, 14 and 7 nodes.
#' @source The example in the tutorial "Gibbs sampling the infinite relational model, one label at
#'   a time": the graph that its code (the repository `Tinnifo/ISBM` on GitHub) draws with seed 170.
#' @seealso `vignette("irm", package = "flowblocks")`.
#' @examples
#' dim(tutorial120$adjacency)
#' table(tutorial120$labels)
"tutorial120"
