# CPU seconds for one REML fit of the spline model to 210 people, with their
# predicted effects. Run from the checkout; compare with
#   go test -run '^$' -bench Cohort ./estimators/mixed
suppressMessages({
  library(lme4)
  library(nlme)
})

cohort <- read.csv("estimators/mixed/testdata/cohort.csv", check.names = FALSE)
cohort$s1 <- pmin(cohort$time, 3)
cohort$s2 <- pmax(cohort$time - 3, 0)

report <- function(case, calls, fit) {
  used <- system.time(for (i in seq_len(calls)) fit())
  cat(sprintf("%s,%.4g\n", case, (used[["user.self"]] + used[["sys.self"]]) / calls))
}

spline <- function() {
  ranef(suppressWarnings(lmer(pain ~ s1 + s2 + (s1 + s2 | id), cohort)))
}
invisible(spline()) # the first call loads code
report("lme4_spline", 20, spline)

# nlme takes the two outcomes stacked, with an error variance for each and a
# correlation between the two errors of a visit.
visits <- cohort[c("id", "time", "s1", "s2")]
stacked <- na.omit(rbind(
  data.frame(visits, which = 1L, score = cohort$pain),
  data.frame(visits, which = 2L, score = cohort$`function`)
))
stacked$outcome <- factor(stacked$which)
stacked <- stacked[order(stacked$id, stacked$time, stacked$which), ]
report("nlme_bivariate", 1, function() {
  ranef(lme(score ~ 0 + outcome + outcome:s1 + outcome:s2, stacked,
    random = ~ 0 + outcome + outcome:s1 + outcome:s2 | id,
    weights = varIdent(form = ~ 1 | outcome),
    correlation = corSymm(form = ~ which | id / time),
    control = lmeControl(maxIter = 500, msMaxIter = 500, msMaxEval = 2000)
  ))
})
