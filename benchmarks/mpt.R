# The MPTinR side of mpt.py, for peer.R.
# MPTinR sorts the model's trees and categories, so both are numbered in the table's order.
fit <- function(counts, model, starts) {
  fit.mpt(as.matrix(counts), model, n.optim = starts, fit.aggregated = FALSE, show.messages = FALSE)
}
summarise <- function(result) list(g2 = result$goodness.of.fit$individual$G.Squared)
coin <- tempfile(fileext = ".eqn")
writeLines(c("2", "1 1 p", "1 2 (1-p)"), coin)
fit(rbind(c(3, 5), c(6, 2)), coin, 1)
