# Runs the cases in a process of its own, under caps on memory and on each call's time.
#
#   Rscript run.R FOLDER KIND...
#
# FOLDER gets `current`, the case that is running, which names the culprit after a crash, and
# `outcomes.rds`. A seeded sample of the combinations runs, or all with FLOWBLOCKS_THOROUGH=true.

library(flowblocks)
folder <- commandArgs(trailingOnly = TRUE)[1]
kinds <- commandArgs(trailingOnly = TRUE)[-1]
is_thorough <- Sys.getenv("FLOWBLOCKS_THOROUGH") == "true"
set.seed(1)
# Backtraces would take most of the time.
options(flowblocks.threads = 2, "rlang:::disable_trace_capture" = TRUE)
for (file in c("calls.R", "values.R", "cases.R")) source(file)

setwd(folder)
grDevices::pdf(NULL)
sink(nullfile())
invisible(mem.maxVSize(2000))
if (nzchar(Sys.which("prlimit"))) system2("prlimit", c("--pid", Sys.getpid(), "--as=6000000000"))
outcomes <- new.env()

# `expected` is "answer", "refusal" or "either". Returns the answer, if there is one.
try_case <- function(label, call, expected, data = list(), cause = "") {
  writeLines(label, "current")
  call <- in_context(call) # nolint: object_usage_linter.
  setTimeLimit(cpu = 10)
  on.exit(setTimeLimit())
  result <- tryCatch(answer(call, data), error = identity, warning = identity)
  outcome <- outcome_of(result, data, cause)
  is_right <- outcome == expected || expected == "either" && outcome %in% c("answer", "refusal")
  outcomes[[label]] <- if (is_right) NA_character_ else outcome
  if (outcome == "answer") result
}

answer <- function(call, data) {
  suppressWarnings(
    suppressMessages(eval(call, data, globalenv())), classes = "flowblocks_warning_convergence"
  )
}

outcome_of <- function(result, data, cause) {
  if (!inherits(result, "condition")) {
    return(if (has_nan(result) && !has_nan(data$value)) "NaN in the answer" else "answer")
  }
  message <- conditionMessage(result)
  if (inherits(result, "flowblocks_error") && grepl(cause, message)) "refusal" else message
}

has_nan <- function(result) {
  if (inherits(result, "flowblocks_irm")) result <- result$trace$log_joint
  if (inherits(result, "flowblocks_irm_vb")) result <- result$certainty
  if (isS4(result) && methods::is(result, "dMatrix")) result <- result@x
  is.double(result) && any(is.nan(result))
}

for (kind in kinds) get(paste0("try_", kind))()
saveRDS(unlist(as.list(outcomes, sorted = TRUE)), "outcomes.rds")
