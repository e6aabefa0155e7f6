#' Turn e-values into weights
#'
#' The weight of a hit is `-log10()` of its e-value, capped so that an e-value of 0 is finite. An
#' e-value of 1 or more gives the weight 0, which is no edge.
#'
#' @param x A vector of e-values, or a graph whose weights are e-values: see [flowblocks-input].
#' @param cap The largest weight.
#' @return The weights.
#' @examples
#' evalue_weights(c(0, 1e-30, 0.01, 5))
#' @export
evalue_weights <- function(x, cap = 200) {
  pmax(pmin(-log10(x), cap), 0)
}
