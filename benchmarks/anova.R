# The BayesFactor side of anova.py, for peer.R.
fit <- function(data, formula, iterations) {
  data$id <- factor(data$id)
  anovaBF(as.formula(formula), data, whichRandom = "id", iterations = iterations, progress = FALSE)
}
summarise <- function(result) {
  found <- extractBF(result, logbf = TRUE)
  list(errors = I(found$error), best_log_bf = max(found$bf))
}
data(puzzles)
fit(transform(puzzles, id = ID), "RT ~ shape + id", 100)
