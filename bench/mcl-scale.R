# How mcl() scales at inflation 2: to ten times the size, and to two threads.
#
#   Rscript bench/mcl-scale.R
#
# `idle` is the share of a one-thread run during which a second thread finds nothing to do: an upper
# bound on all the serial phases of mcl() together.

source("bench/mcl-tools.R")

cases <- list(
  "families" = function() protein_families(30000, 2e6),
  "groups, 100,000 nodes" = function() heavy_tailed_groups(1e5, 1.25e6),
  "groups, 1,000,000 nodes" = function() heavy_tailed_groups(1e6, 1.25e7),
  "50,000 tiny components" = function() tiny_components(5e4),
  "500,000 tiny components" = function() tiny_components(5e5)
)

results <- do.call(rbind, lapply(names(cases), function(graph) {
  set.seed(2027)
  path <- write_abc(cases[[graph]]())
  one <- run_flowblocks(path, 2, threads = 1)
  two <- run_flowblocks(path, 2, threads = 2)
  stopifnot(identical(one$membership, two$membership))
  data.frame(
    graph, edges = one$edges, read_s = one$seconds - one$fit_seconds, fit_s = one$fit_seconds,
    us_per_edge = 1e6 * one$seconds / one$edges, mb = one$megabytes,
    two_threads = one$fit_seconds / two$fit_seconds, with_reading = one$seconds / two$seconds,
    idle = (2 * two$fit_seconds - two$fit_cpu) / two$fit_cpu
  )
}))
print(results, digits = 3, row.names = FALSE)
