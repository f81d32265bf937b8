# The lme4 side of glmm.py, for peer.R.
fit <- function(data, formula) glmer(as.formula(formula), data, binomial)
summarise <- function(result) list(loglik = as.numeric(logLik(result)))
fit(cbpp, "cbind(incidence, size - incidence) ~ 1 + (1 | herd)")
