# Whether counts are far more spread than a Poisson model allows.
#
# Such a fit gives each node a cluster of its own, which leaves no residuals to judge it by. So a
# short negative binomial run on the same data is the judge.

# Counts must have this many times the Poisson variance, and the other model gain this much.
worst_spread <- 2
least_spread_gain <- 10

# Gives each relation that fails a `spread`: its counts' variance over their mean, within blocks.
check_spread <- function(model, runs, settings, call = parent.frame()) {
  excess <- vapply(model$relations, count_excess, 0)
  suspects <- which(1 + excess > worst_spread)
  if (length(suspects) == 0) {
    return(model)
  }
  pilot <- run_pilot(model, suspects, settings$seed, call)
  dispersions <- pilot[suffixed("dispersion", names(suspects), model$relations)]
  spreads <- 1 + excess[suspects] / (1 + colMeans(dispersions))
  own <- new_trace(runs, model, settings)
  gain <- mean(pilot$log_joint) - mean(own$log_joint[!own$warmup]) * observed_share(model)
  for (at in which(spreads > worst_spread & gain > least_spread_gain)) {
    model$relations[[suspects[at]]]$spread <- spreads[[at]]
    cli::cli_warn(c(
      "The counts{if (length(excess) > 1) paste(' of', names(suspects)[at]) else ''} are far more
       spread than the model {.val {model$relations[[suspects[at]]]$model}} allows.",
      x = "Within blocks their variance is about {big_number(signif(spreads[[at]], 2))} times their
           mean, so this fit makes clusters out of noise.",
      i = "Use {.code model = \"negative_binomial\"}."
    ), class = "flowblocks_warning_spread", call = call)
  }
  model
}

# The mean of x - 1 over all that is counted. With the dispersion r, variances are on average
# 1 + excess / (1 + r) times their means.
count_excess <- function(relation) {
  if (!relation$model %in% c("poisson", "degree_corrected")) {
    return(0)
  }
  counts <- unlist(lapply(relation$layers, function(x) modelled_cells(x, relation)$value))
  sum(counts * (counts - 1), na.rm = TRUE) / max(sum(counts, na.rm = TRUE), 1)
}

# The end of the trace, with a negative binomial model for these relations.
run_pilot <- function(model, relations, seed, call) {
  model$relations[relations] <- lapply(model$relations[relations], function(relation) {
    relation$model <- "negative_binomial"
    replace(relation, "fixed", list(fixed_values(relation, list())))
  })
  settings <- list(sweeps = 10L, warmup = 15L, chains = 1L, thin = 10L, seed = seed)
  starts <- irm_starts("auto", model, 1L)
  runs <- run_irm_chains(starts, 1L, core_model(model), settings, call = call)
  utils::tail(new_trace(runs, model, settings), settings$sweeps)
}

# A degree-corrected log joint also counts the cells that it imputes.
observed_share <- function(model) {
  corrected <- Filter(function(relation) relation$model == "degree_corrected", model$relations)
  shares <- vapply(lapply(corrected, count_cells), function(n) n[["unobserved"]] / n[["all"]], 0)
  1 - max(shares, 0, na.rm = TRUE)
}

format_spread <- function(relation) {
  if (is_number(relation$spread)) {
    paste0(
      "The model does NOT fit: counts have ", big_number(signif(relation$spread, 2)),
      " times its variance. Use `model = \"negative_binomial\"`."
    )
  }
}
