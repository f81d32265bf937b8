# Answers peer_r.py: Rscript peer.R SCRIPT PACKAGE
# SCRIPT warms up, and defines fit(data, ...) and summarise(result). Only fit is timed.
arguments <- commandArgs(TRUE)
suppressMessages(library(arguments[2], character.only = TRUE))
quietly <- function(work) {
  sink(nullfile())
  on.exit(sink())
  suppressWarnings(suppressMessages(work))
}
set.seed(1)
invisible(quietly(source(arguments[1])))
cat(arguments[2], format(packageVersion(arguments[2])), "\n")

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  request <- jsonlite::fromJSON(line, simplifyVector = FALSE)
  data <- read.csv(request[[1]], stringsAsFactors = TRUE)
  took <- system.time(result <- quietly(do.call(fit, c(list(data), request[-1]))))
  timing <- list(cpu_s = took[["user.self"]] + took[["sys.self"]], wall_s = took[["elapsed"]])
  cat(jsonlite::toJSON(c(timing, summarise(result)), auto_unbox = TRUE, digits = NA), "\n")
}
