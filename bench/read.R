# Times read_edges() beside data.table's fread(), both on one thread, each in a fresh R.

write_edges <- function(edges, nodes, pattern, weighted) {
  set.seed(1)
  names <- sprintf(pattern, sample.int(nodes))
  table <- list(names[sample.int(nodes, edges, TRUE)], names[sample.int(nodes, edges, TRUE)])
  if (weighted) table[[3]] <- round(stats::runif(edges), 4)
  path <- tempfile(fileext = ".tsv")
  data.table::fwrite(table, path, sep = "\t", col.names = FALSE)
  path
}

seconds <- function(reader, path, repeats) {
  callr::r(args = list(reader, path, repeats), function(reader, path, repeats) {
    read <- switch(reader,
      ours = function(...) flowblocks::read_edges(path, threads = 1),
      two_threads = function(...) flowblocks::read_edges(path, threads = 2),
      fread = function(...) data.table::fread(path, header = FALSE, nThread = 1)
    )
    if (repeats > 1) read()
    system.time(for (again in seq_len(repeats)) read())[["elapsed"]] / repeats
  })
}

cases <- data.frame(
  edges = c(1e7, 1e7, 1e6, 1e4, 100), nodes = c(1e6, 1e6, 1e5, 1e3, 30),
  names = c("n%d", rep("9606.ENSP%011d", 4)), weighted = c(FALSE, rep(TRUE, 4))
)
times <- t(mapply(function(edges, nodes, names, weighted) {
  path <- write_edges(edges, nodes, names, weighted)
  on.exit(unlink(path))
  vapply(c("ours", "two_threads", "fread"), seconds, 0, path, if (edges < 1e6) 100 else 1)
}, cases$edges, cases$nodes, cases$names, cases$weighted))
print(cbind(cases, signif(times, 3), ratio = round(times[, "fread"] / times[, "ours"], 2)))
