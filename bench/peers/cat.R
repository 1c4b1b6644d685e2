# Times a 12-item adaptive test from a 16-item rating scale bank: EAP after each answer,
# and the next item by Fisher information. Prints case,cpu_seconds_per_call for one person's test.
suppressPackageStartupMessages(library(mirt))
set.seed(1)
location <- rnorm(16, 0, 0.8)
offsets <- c(-2, -0.7, 0.6, 2.1)
intercepts <- t(sapply(location, function(b) c(0, -cumsum(b + offsets))))
answers <- simdata(rep(1, 16), intercepts, itemtype = "gpcm", Theta = matrix(rnorm(500, 0, 1.5)))

time <- function(case, people, test) {
  used <- system.time(for (i in seq_len(people)) test(answers[i, ]))
  cat(sprintf("%s,%.3g\n", case, (used[["user.self"]] + used[["sys.self"]]) / people))
}

values <- mirt(answers, 1, "gpcm", pars = "values")
values$value[values$name == "a1"] <- 1
for (k in 1:4) values$value[values$name == paste0("d", k)] <- intercepts[, k + 1]
values$est <- FALSE
model <- mirt(answers, 1, "gpcm", pars = values, TOL = NaN, verbose = FALSE)
items <- lapply(1:16, function(j) extract.item(model, j))

time("cat 12 of 16 with mirt", 10, function(all) {
  given <- rep(NA, 16)
  theta <- 0
  for (step in 1:12) {
    open <- which(is.na(given))
    best <- open[which.max(vapply(items[open], iteminfo, 0, Theta = matrix(theta)))]
    given[best] <- all[best]
    theta <- fscores(model, response.pattern = given)[1, "F1"]
  }
})

if (requireNamespace("catR", quietly = TRUE)) {
  bank <- cbind(location, matrix(offsets, 16, 4, byrow = TRUE))
  time("cat 12 of 16 with catR", 5, function(all) {
    catR::randomCAT(itemBank = bank, model = "RSM", responses = all, test = list(method = "EAP"),
                    final = list(method = "EAP"), stop = list(rule = "length", thr = 12))
  })
}
