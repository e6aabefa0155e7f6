# How mcl() scales at inflation 2: to ten times the size, and to two threads.
#
#   Rscript bench/mcl-scale.R [pattern]
#
# `idle` is the share of a one-thread run during which a second thread finds nothing to do: an upper
# bound on all the serial phases of mcl() together.

source("bench/mcl-tools.R")

cases <- list(
  "families" = function() protein_families(30000, 2e6),
  "groups, 100,000" = function() heavy_tailed_groups(1e5, 1.25e6),
  "groups, 1,000,000" = function() heavy_tailed_groups(1e6, 1.25e7),
  "tiny, 50,000" = function() tiny_components(5e4),
  "tiny, 500,000" = function() tiny_components(5e5)
)
cases <- cases[grepl(c(commandArgs(trailingOnly = TRUE), "")[1], names(cases))]

# Amdahl's law: of a phase's time on one thread, two take all the serial part and half the rest.
serial_seconds <- function(one, two) pmin(pmax(2 * two - one, 0), one)

results <- do.call(rbind, lapply(names(cases), function(graph) {
  set.seed(2027)
  path <- write_abc(cases[[graph]]())
  one <- run_flowblocks(path, 2, threads = 1, by_phase = TRUE)
  two <- run_flowblocks(path, 2, threads = 2, by_phase = TRUE)
  stopifnot(identical(one$membership, two$membership))
  cat("\n", graph, ": the phases of mcl()\n", sep = "")
  print(round(digits = 2, cbind(
    one_thread_s = one$phases, two_threads_s = two$phases,
    percent = 100 * one$phases / one$fit_seconds,
    serial_percent = 100 * serial_seconds(one$phases, two$phases) / one$fit_seconds
  )))
  data.frame(
    graph, edges = one$edges, read_s = one$seconds - one$fit_seconds, fit_s = one$fit_seconds,
    us_per_edge = 1e6 * one$seconds / one$edges, mb = one$megabytes,
    two_threads = one$fit_seconds / two$fit_seconds, with_reading = one$seconds / two$seconds,
    idle = (2 * two$fit_seconds - two$fit_cpu) / two$fit_cpu
  )
}))
print(results, digits = 3, row.names = FALSE)
