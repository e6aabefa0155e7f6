# Two separate R processes, until the calling test ends.
local_workers <- function(frame = parent.frame()) {
  testthat::skip_if_not_installed("future")
  testthat::skip_if_not_installed("withr")
  loaded_from <- getNamespaceInfo("flowblocks", "path")
  testthat::skip_if_not(dir.exists(file.path(loaded_from, "Meta")), "workers need it installed")
  withr::local_options(parallelly.maxWorkers.localhost = Inf, .local_envir = frame)
  future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(future::sequential), frame)
}

# `fun` without the test's environment, which would travel to the workers.
portable <- function(fun) {
  environment(fun) <- asNamespace("flowblocks")
  fun
}
