# Times every export and S3 method, through each class of input, on a tiny, a usual and a ten-times
# graph. Fails if one has no case. A pattern picks the cases whose text matches it.
#
#   Rscript bench/exports.R [pattern]

before <- loadedNamespaces()
loading <- system.time(library(flowblocks))
loaded <- setdiff(loadedNamespaces(), c(before, "flowblocks"))

source("bench/exports/inputs.R")
source("bench/exports/cases.R")

autoplot <- ggplot2::autoplot
as_draws <- posterior::as_draws
makeContent <- grid::makeContent # nolint: object_name_linter.
mutate <- tidygraph::mutate

sizes <- c(tiny = 30, usual = 5000, tenfold = 50000)
most_dense_nodes <- 5000
options(flowblocks.threads = 1, cli.progress_show_after = Inf)

cpu_seconds <- function(used) used[["user.self"]] + used[["sys.self"]]

# The time in all, and the part of it that R spent collecting garbage. A quick call is repeated,
# since the clock counts whole milliseconds.
milliseconds <- function(run, least = 0.04) {
  clocks <- function() c(all = cpu_seconds(proc.time()), gc = sum(gc.time()[1:2]))
  start <- clocks()
  runs <- 0
  repeat {
    run()
    runs <- runs + 1
    used <- clocks() - start
    if (used[["all"]] - used[["gc"]] >= least) break
  }
  1000 * used / runs
}

time_case <- function(case, inputs) {
  needed <- intersect(all.vars(case), ls(inputs))
  if (inputs$nodes > most_dense_nodes && any(startsWith(needed, "dense"))) {
    return(c(all = NA, gc = NA))
  }
  mget(needed, inputs)
  sink(nullfile())
  on.exit(sink())
  # The first call loads packages.
  if (inputs$nodes == sizes[["tiny"]]) eval(case, inputs)
  milliseconds(function() eval(case, inputs))
}

# The functions that a case names, and the method to which its outermost call is dispatched.
reached_by <- function(case, inputs, methods) {
  classes <- if (length(case) > 1) c(class(eval(case[[2]], inputs)), "default")
  c(all.names(case), utils::head(intersect(paste(case[[1]], classes, sep = "."), methods), 1))
}

check_coverage <- function(cases, inputs) {
  registered <- getNamespaceInfo("flowblocks", "S3methods")
  methods <- paste(registered[, 1], registered[, 2], sep = ".")
  reached <- unlist(lapply(cases, reached_by, inputs, methods))
  left <- setdiff(c(getNamespaceExports("flowblocks"), methods), reached)
  if (length(left) > 0) stop("No case times ", toString(left), ".", call. = FALSE)
}

time_set <- function(cases, pattern) {
  text <- vapply(cases, deparse1, "")
  chosen <- grepl(pattern, text)
  times <- lapply(sizes, function(nodes) {
    set.seed(1)
    gc()
    inputs <- make_inputs(nodes) # nolint: object_usage_linter.
    t(vapply(cases[chosen], time_case, c(all = 0, gc = 0), inputs))
  })
  data.frame(times, call = text[chosen])
}

# The short runs of irm_vb() do not settle.
globalCallingHandlers(flowblocks_warning_convergence = function(w) invokeRestart("muffleWarning"))
grDevices::png(tempfile(fileext = ".png"), 700, 700)
check_coverage(unlist(case_sets), make_inputs(sizes[["tiny"]]))
times <- do.call(rbind, lapply(case_sets, time_set, c(commandArgs(trailingOnly = TRUE), "")[1]))
# A collection visits all that the session holds, and falls on whichever call is running.
times$growth <- with(times, (tenfold.all - tenfold.gc) / (usual.all - usual.gc))

writeLines(c(
  sprintf("CPU milliseconds on one thread, at %s nodes with ten edges each.", toString(sizes)),
  "`gc` is the garbage collector's part of `tenfold`. `growth` leaves it out; 10 is linear.", ""
))
rows <- with(times[order(-times$growth), ], {
  sprintf(
    "%7.2f %7.1f %7.1f %5.0f %6.1f  %.62s",
    tiny.all, usual.all, tenfold.all, tenfold.gc, growth, call
  )
})
writeLines(c("   tiny   usual tenfold    gc growth  call", rows))

small <- list(matrix = roads, igraph = igraph::graph_from_adjacency_matrix(roads, "undirected"))
small$`data frame` <- igraph::as_data_frame(small$igraph)
small_times <- vapply(small, function(x) milliseconds(function() mcl(x), least = 0.5)[[1]], 0)
cat(sprintf("\nmcl(roads): %s.\n", toString(sprintf("%.2f ms as %s", small_times, names(small)))))
cat(sprintf(
  "library(flowblocks): %.0f ms, and it loads %s.\n", 1000 * cpu_seconds(loading), toString(loaded)
))
