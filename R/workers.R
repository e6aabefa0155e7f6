#' Running on several processes or machines
#'
#' Under a `future::plan()` with more than one worker, the values of [mcl_sweep()], the chains of
#' an IRM fit and batches of the connected components in [mcl()] run on those workers. The result
#' is identical to a local run. Workers need the same version of flowblocks, and show no progress
#' bar.
#'
#' One machine needs no plan: threads use its cores at less cost. A connected component is never
#' split, so [mcl()] runs locally when one component holds nine tenths of the edges.
#'
#' @section Cores:
#' Workers on the caller's machine share the caller's `threads`. A worker on another machine uses
#' one thread, or `SLURM_CPUS_PER_TASK` of them inside a Slurm job.
#'
#' @section Failures:
#' If a worker dies or cannot be reached, the call stops with an error of class
#' `flowblocks_error_worker`, and returns nothing. Set the plan again to get fresh workers.
#'
#' @section A Slurm cluster:
#' To submit each task as a job, use the future.batchtools package with your site's job template.
#' The names in `resources` are those that the template reads. It should pass `ncpus` to
#' `--cpus-per-task`.
#'
#' ```r
#' future::plan(
#'   future.batchtools::batchtools_slurm,
#'   template = "slurm.tmpl", workers = 8,
#'   resources = list(ncpus = 16, memory = 32000, walltime = 3600)
#' )
#' sweep <- mcl_sweep(read_edges("hits.tsv.gz"), c(1.2, 1.4, 1.7, 2, 3, 4, 5, 6))
#' ```
#'
#' Inside one job that spans several nodes, start a worker for each of its cores:
#'
#' ```r
#' future::plan(future::cluster, workers = parallelly::availableWorkers())
#' ```
#' @examplesIf rlang::is_installed("future")
#' \donttest{
#' future::plan(future::multisession, workers = 2)
#' mcl_sweep(igraph::make_graph("Zachary"))
#' future::plan(future::sequential)
#' }
#' @name flowblocks-workers
NULL

# Nobody can have set a plan without loading future. A forked child must not use its parent's
# connections to the workers.
worker_count <- function() {
  if (isNamespaceLoaded("future") && Sys.getpid() == session$pid) future::nbrOfWorkers() else 1L
}

has_workers <- function() {
  worker_count() > 1
}

# `fun(task, threads, ...)` for each task, in order: on the plan's workers, or else here.
#
# A closure travels with its whole environment, so `fun` should be a function of the package, with
# its data in `...`. It must draw no random numbers from R: put seeds in the tasks.
map_workers <- function(tasks, fun, threads, ..., call = parent.frame()) {
  if (length(tasks) < 2 || !has_workers()) {
    return(lapply(tasks, fun, threads, ...))
  }
  force(call)
  job <- list(
    fun = fun, arguments = list(...), machine = Sys.info()[["nodename"]],
    threads = max(threads %/% min(worker_count(), length(tasks)), 1), version = own_version()
  )
  # future's limit guards against sending data by accident, and this graph is sent on purpose.
  rlang::local_options(future.globals.maxSize = Inf)
  launch <- function(task) {
    future::future(
      quote(asNamespace("flowblocks")$run_task(task, job)),
      substitute = FALSE, envir = baseenv(), globals = list(task = task, job = job), seed = NULL
    )
  }
  futures <- list()
  on.exit(cancel_futures(futures))
  tryCatch(
    {
      for (task in tasks) futures <- c(futures, list(launch(task)))
      stats::setNames(lapply(futures, future::value), names(tasks))
    },
    error = function(error) abort_task(error, call)
  )
}

# The worker's side of `map_workers()`.
run_task <- function(task, job) {
  if (!identical(job$version, own_version())) {
    stop("The worker has flowblocks ", own_version(), ", not ", job$version, ".", call. = FALSE)
  }
  threads <- if (identical(job$machine, Sys.info()[["nodename"]])) {
    job$threads
  } else {
    max(strtoi(Sys.getenv("SLURM_CPUS_PER_TASK"), base = 10), 1, na.rm = TRUE)
  }
  threads <- as.integer(min(threads, core_available_threads()))
  rlang::exec(job$fun, task, threads, !!!job$arguments)
}

own_version <- function() {
  getNamespaceVersion("flowblocks")[[1]]
}

# Stops the tasks that an error or Ctrl-C left running, if this version of future can.
cancel_futures <- function(futures) {
  cancel <- asNamespace("future")$cancel
  if (!is.null(cancel)) {
    for (future in futures) try(cancel(future), silent = TRUE)
  }
}

# Our own errors read as they do in a local run.
abort_task <- function(error, call) {
  if (inherits(error, "flowblocks_error")) {
    error$call <- rlang::error_call(call)
    stop(error)
  }
  abort_flowblocks("worker", c(
    "A worker died or failed, so there is no result.",
    i = "Check its memory and its copy of flowblocks, then set the {.fn future::plan} again."
  ), call, environment(), parent = error)
}
