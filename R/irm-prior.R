# The priors of the IRM, and the model as the core reads it.

# Adds the priors to what `irm_data()` gave. NA marks a hyperparameter that is learned.
#
# Each type gains `alpha`, `max_clusters` and `given` (labels, NA where free). Each relation gains
# `separate_within` and `fixed`: a and b between clusters, a and b within them, and gamma.
irm_model <- function(data, alpha = NULL, a = NULL, b = NULL, gamma = "auto", block_prior = NULL,
                      max_clusters = Inf, given = NULL, call = parent.frame()) {
  types <- names(data$types)
  alpha <- per_type(alpha, types, NA_real_, check_hyper, "alpha", call)
  no_cap <- .Machine$integer.max
  max_clusters <- per_type(max_clusters, types, no_cap, check_cap, "max_clusters", call)
  given <- given %||% stats::setNames(list(NULL), types[1])
  given <- as_label_sets(given, data, "given", call, partial = TRUE)
  for (name in types) {
    labels <- max(given[[name]], 0L, na.rm = TRUE)
    if (labels > max_clusters[[name]]) {
      abort_argument(
        "{.arg given} has {labels} labels, but {.arg max_clusters} is {max_clusters[[name]]}.",
        call = call
      )
    }
    prior <- list(alpha = alpha[[name]], max_clusters = max_clusters[[name]], given = given[[name]])
    data$types[[name]][names(prior)] <- prior
  }
  two_mode <- all(vapply(data$relations, `[[`, "", "shape") == "two_mode")
  prior <- check_block_prior(a, b, block_prior, two_mode, call)
  gamma <- check_gamma(gamma, data$relations, call)
  data$relations <- lapply(data$relations, function(relation) {
    relation$separate_within <- prior$separate && relation$shape != "two_mode"
    relation$fixed <- c(prior$fixed, gamma %||% diffuse_gamma(relation))
    relation
  })
  data
}

# One value for all types, or values named by type. Returns a list by type.
per_type <- function(x, types, default, check, arg, call) {
  values <- stats::setNames(rep(list(default), length(types)), types)
  if (is.null(x)) {
    return(values)
  }
  if (length(x) == 1 && (is.null(names(x)) || length(types) == 1)) {
    values[] <- list(check(x, arg, call))
  } else if (is.vector(x) && !is.null(names(x)) && all(names(x) %in% types)) {
    values[names(x)] <- lapply(x, check, arg, call)
  } else {
    rule <- paste0("one number, or numbers named by type (", toString(types), ")")
    abort_value(x, rule, arg, call)
  }
  values
}

check_hyper <- function(x, arg, call) {
  check_number(x, above = 0, min = 1e-10, max = 1e10, arg = arg, call = call)
}

check_cap <- function(x, arg, call) {
  if (is.numeric(x) && isTRUE(x == Inf)) x <- .Machine$integer.max
  check_whole(x, min = 1, arg = arg, call = call)
}

check_block_prior <- function(a, b, block_prior, two_mode, call) {
  by_place <- any(c(names(a), names(b)) %in% c("within", "between"))
  block_prior <- block_prior %||% if (by_place) "separate" else "shared"
  separate <- check_choice(block_prior, c("shared", "separate"), call = call) == "separate"
  if (by_place && !separate) {
    abort_argument(
      "{.arg a} or {.arg b} names {.val within} or {.val between}, but {.arg block_prior} is
       {.val shared}.",
      call = call
    )
  }
  if (separate && two_mode) {
    abort_argument("Two-mode data has no blocks within clusters to give a separate prior.",
                   call = call)
  }
  shapes <- rbind(between_within(a, "a", call), between_within(b, "b", call))
  list(separate = separate, fixed = c(shapes))
}

# A number, NA to learn it, or NULL for "auto".
check_gamma <- function(gamma, relations, call) {
  if (is.null(gamma)) {
    return(NA_real_)
  }
  if (is.character(gamma) && check_choice(gamma, "auto", call = call) == "auto") {
    return(NULL)
  }
  if (!"degree_corrected" %in% vapply(relations, `[[`, "", "model")) {
    abort_argument("{.arg gamma} belongs to {.code model = \"degree_corrected\"}.", call = call)
  }
  check_hyper(gamma, "gamma", call)
}

# A third of the gamma that best fits all nodes as one cluster. Weights that vary more than the
# graph's own degrees leave little to gain by sorting nodes by degree.
diffuse_gamma <- function(relation) {
  if (relation$model != "degree_corrected") {
    return(1)
  }
  # The core refuses larger totals, and says why.
  sides <- lapply(observed_degrees(relation), function(degrees) rle(sort(pmin(degrees, 1e15))))
  log_likelihood <- function(log_gamma) {
    gamma <- exp(log_gamma)
    sum(vapply(sides, function(side) {
      total <- max(sum(side$lengths), 1) * gamma
      sum(side$lengths * (lgamma(gamma + side$values) - lgamma(gamma))) +
        lgamma(total) - lgamma(total + sum(side$lengths * side$values))
    }, 0))
  }
  best <- stats::optimize(log_likelihood, log(c(0.03, 300)), maximum = TRUE)$maximum
  signif(exp(best) / 3, 2)
}

# One number for all blocks, or numbers named "within" and "between".
between_within <- function(x, arg, call) {
  values <- c(between = NA_real_, within = NA_real_)
  if (has_names(x) && all(names(x) %in% names(values))) {
    values[names(x)] <- vapply(x, check_hyper, 0, arg, call)
  } else if (length(x) > 1) {
    abort_value(x, "one number, or c(within = , between = )", arg, call)
  } else if (!is.null(x)) {
    values[] <- check_hyper(x, arg, call)
  }
  values
}

# The trace's name for each of the core's hyperparameters; NA where the model has none.
parameter_names <- function(model) {
  of_relation <- function(relation, name) {
    names <- if (relation$separate_within) {
      c("a_between", "b_between", "a_within", "b_within")
    } else {
      c("a", "b", "a", "b")
    }
    names <- suffixed(c(names, "gamma"), name, model$relations)
    replace(names, if (relation$model != "degree_corrected") 5, NA)
  }
  relations <- Map(of_relation, model$relations, names(model$relations))
  c(suffixed("alpha", names(model$types), model$types), unlist(relations, use.names = FALSE))
}

# "alpha" if there is only one of `all`, or else "alpha_rows".
suffixed <- function(stem, name, all) {
  if (length(all) == 1) stem else paste(stem, name, sep = "_")
}

# The core's hyperparameters, a row for each row of `trace`.
parameter_matrix <- function(model, trace) {
  names <- parameter_names(model)
  values <- matrix(1, nrow(trace), length(names))
  values[, !is.na(names)] <- as.matrix(trace[names[!is.na(names)]])
  values
}

# `model` is from `irm_model()`, or a fit.
core_model <- function(model) {
  position <- function(type) if (!is.null(type)) match(type, names(model$types))
  relations <- lapply(model$relations, function(relation) {
    for (role in c("rows", "columns", "layer_type")) relation[[role]] <- position(relation[[role]])
    relation$layers <- lapply(relation$layers, function(links) {
      list(links = links, missing = unobserved_network(links, relation))
    })
    relation
  })
  list(types = lapply(model$types, `[`, c("alpha", "max_clusters", "given")), relations = relations)
}
