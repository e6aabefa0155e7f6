# Two separate R processes, until the calling test ends.
local_workers <- function(frame = parent.frame()) {
  testthat::skip_if_not_installed("future")
  testthat::skip_if_not_installed("withr")
  loaded_from <- getNamespaceInfo("flowblocks", "path")
  testthat::skip_if_not(dir.exists(file.path(loaded_from, "Meta")), "workers need it installed")
  workers <- parallel::makePSOCKcluster(2)
  parallel::clusterCall(workers, eval, call(".libPaths", .libPaths()))
  future::plan(future::cluster, workers = workers)
  withr::defer(envir = frame, {
    future::plan(future::sequential)
    # A worker ends when its connection closes. Some tests have ended it already.
    for (worker in workers) try(close(worker$con), silent = TRUE)
  })
}

# `fun` without the test's environment, which would travel to the workers.
portable <- function(fun) {
  environment(fun) <- asNamespace("flowblocks")
  fun
}
