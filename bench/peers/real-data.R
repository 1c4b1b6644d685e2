# Times mirt on the work of `deltasim score` and `deltasim calibrate`, from file to file.
#
#   Rscript bench/peers/real-data.R [FOLDER]
#
# It prints lines of case,cpu_seconds_per_call. R's start-up and loading mirt are not counted.
# The simulated bank.csv and responses.csv stay in FOLDER, for deltasim to be timed on.
suppressMessages(library(mirt))
folder <- c(commandArgs(TRUE), tempdir())[1]
place <- function(name) file.path(folder, name)
cpu <- function(work) sum(system.time(work)[c("user.self", "sys.self")])
report <- function(case, seconds) cat(sprintf("%s,%.4g\n", case, seconds))

set.seed(1)
people <- 100000
items <- sprintf("i%02d", 1:20)
a <- runif(20, 1, 2.5)
b <- outer(runif(20, -1, 1), c(-1.2, -0.4, 0.4, 1.2), "+")
answers <- simdata(a, -a * b, people, "graded")
colnames(answers) <- items
write.csv(data.frame(item = items, model = "graded", a, setNames(data.frame(b), paste0("b", 1:4))), place("bank.csv"), row.names = FALSE)
write.csv(data.frame(id = 1:people, answers), place("responses.csv"), row.names = FALSE, quote = FALSE)

values <- mirt(answers[1:2000, ], 1, "graded", pars = "values")
values$value[values$item %in% items] <- c(t(cbind(a, -a * b)))
values$est <- FALSE
model <- mirt(answers[1:2000, ], 1, "graded", pars = values, TOL = NaN, verbose = FALSE)
score <- function(method, rows) {
  x <- read.csv(place("responses.csv"), nrows = rows)
  scores <- fscores(model, method = method, response.pattern = as.matrix(x[items]))
  write.csv(data.frame(id = x$id, scores), place("mirt-scores.csv"), row.names = FALSE)
}
report("score-eap", cpu(score("EAP", people)))
# WML takes minutes. Each person is a search of their own, so a fiftieth of them is timed.
report("score-wml", 50 * cpu(score("WLE", people / 50)))

cases <- c(`2pl` = "2PL", graded = "graded", gpcm = "gpcm", pcm = "Rasch", rsm = "rsm")
for (case in names(cases)) {
  report(paste0("calibrate-", case), min(replicate(3, cpu({
    x <- read.csv(file.path("estimators/irt/mml/testdata/calibration", case, "responses.csv"))
    fit <- mirt(x[-1], 1, cases[[case]], verbose = FALSE)
    write.csv(coef(fit, simplify = TRUE)$items, place("mirt-bank.csv"))
  }))))
}
