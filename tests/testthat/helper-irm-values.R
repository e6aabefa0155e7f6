# The oracle for models of values: the probability of a block's cells, one after another, from
# textbook predictive distributions. Hyperparameters may be vectors.

# For each model: tiny data in place of counts, hyperparameters to fix, and `block(x, all, hyper)`,
# the log probability of the cells `x` of one block among `all`.
value_oracles <- list(
  negative_binomial = list(
    data = function(x) x^2, hyper = list(a = 0.6, b = 1.8, dispersion = 0.7),
    block = function(x, all, hyper) {
      size <- hyper$dispersion
      shapes <- function(x) list(hyper[["a"]] + sum(x), 1 + size * (hyper[["b"]] + length(x)))
      ways <- Reduce(`+`, lapply(x, function(count) lchoose(count + size - 1, count)))
      ways + do.call(lbeta, shapes(x)) - do.call(lbeta, shapes(NULL))
    }
  ),
  gaussian = list(
    data = function(x) 10 * (x - 1), hyper = list(kappa = 0.4, nu = 3, variance = 0.3),
    block = function(x, all, hyper) dense_gaussian(x, all, hyper)
  ),
  lognormal = list(
    data = function(x) x^3 / 7, hyper = list(a = 0.6, b = 1.8, kappa = 0.4, nu = 3, variance = 0.3),
    block = function(x, all, hyper) {
      logs <- log(x[x > 0])
      dense_links(x, hyper) + dense_gaussian(logs, log(all[all > 0]), hyper) - sum(logs)
    }
  ),
  categorical = list(
    data = function(x) x * (-1)^x, hyper = list(a = 0.6, b = 1.8, concentration = 1.5),
    block = function(x, all, hyper) {
      dense_links(x, hyper) + dense_classes(x[x != 0], all[all != 0], hyper)
    }
  )
)

dense_blocks <- function(x, block, within, model, hyper) {
  inside <- hyper[endsWith(names(hyper), "_within")]
  inside <- replace(hyper, sub("_within", "", names(inside)), inside)
  Reduce(`+`, lapply(split(seq_along(x), block), function(own) {
    value_oracles[[model]]$block(x[own], x, if (within[own[1]]) inside else hyper)
  }))
}

dense_links <- function(x, hyper) {
  lbeta(hyper[["a"]] + sum(x != 0), hyper[["b"]] + sum(x == 0)) - lbeta(hyper[["a"]], hyper[["b"]])
}

# Polya's urn.
dense_classes <- function(x, all, hyper) {
  Reduce(`+`, lapply(seq_along(x), function(at) {
    share <- (sum(all == x[at]) + 1) / (length(all) + length(unique(all)))
    seen <- sum(x[seq_len(at - 1)] == x[at])
    log((hyper$concentration * share + seen) / (hyper$concentration + at - 1))
  }), 0)
}

# Each cell has Student's density given those before it, but for the allowance for ties and tails.
dense_gaussian <- function(x, all, hyper) {
  unit <- sqrt(mean((all - mean(all))^2))
  gaps <- sort(diff(sort(unique(all)))) / unit
  ties <- c(table(all)[as.character(all)])
  widths <- pmax(gaps[ceiling(length(gaps) / 2)], sqrt(2 * pi) * ties / length(all)) * (ties > 1)
  kurtosis <- mean(((all - mean(all)) / unit)^4)
  tails <- min(sqrt(max(kurtosis - 1, 0) / 2) - 1, (stats::IQR(all, type = 1) / unit / 1.349)^2)
  allowance <- max(mean(widths^2) / 4, tails, 1e-8)
  total <- centre <- 0
  kappa <- hyper$kappa
  nu <- hyper$nu
  scatter <- nu * hyper$variance
  for (z in (x - mean(all)) / unit) {
    spread <- sqrt(scatter / nu * (1 + 1 / kappa))
    more <- (z - centre)^2 * kappa / (kappa + 1) + allowance
    total <- total + stats::dt(sqrt(more * nu / scatter), nu, log = TRUE) - log(spread * unit)
    centre <- (kappa * centre + z) / (kappa + 1)
    scatter <- scatter + more
    kappa <- kappa + 1
    nu <- nu + 1
  }
  total
}

# The arguments of a fit that fix these hyperparameters.
as_prior <- function(hyper) {
  named <- names(hyper) %in% c("alpha", "a", "b", "gamma")
  c(hyper[named], list(hyper = hyper[!named]))
}

# Three planted groups, and a symmetric matrix whose cells `draw(same)` gives.
planted_values <- function(n, draw) {
  z <- sample(rep_len(1:3, n))
  x <- matrix(draw(c(outer(z, z, "=="))), n)
  x[lower.tri(x)] <- t(x)[lower.tri(x)]
  list(x = x - diag(diag(x)), z = z)
}

brief_fit <- function(x, ...) {
  irm_gibbs(x, 30, 40, 2, ...)
}

# A weighted graph from the folder of public data.
shared_weights <- function(name) {
  utils::read.delim(shared_data("relations", paste0(name, ".edges.tsv")))
}
