# Times survey's svyglm on the calibration models, with the design already built. Run it from the
# checkout's root. Prints case,cpu_seconds_per_call; BenchmarkSurvey in estimators/glm is the same work.
suppressPackageStartupMessages(library(survey))
d <- subset(read.csv("estimators/glm/testdata/survey.csv"), validation == 1)
d <- transform(d, iqcode = iqcode - 5, proxy_memory = proxy_memory - 5, age = age - 70)
d[is.na(d)] <- 0
linearised <- svydesign(~psu, strata = ~stratum, weights = ~validation_weight, nest = TRUE, data = d)
designs <- list(linearised = linearised, jackknife = as.svrepdesign(linearised, "JKn"))
formulas <- list(
  logistic = dementia ~ proxy + immediate + I(immediate^2) + delayed + tics + I(tics^2) + iqcode + proxy_memory +
    male + age + black + delayed:male + iqcode:male,
  linear = memory ~ proxy + immediate + delayed + iqcode + proxy_memory + male + age + black +
    delayed:age + iqcode:male + proxy:age)
for (model in names(formulas)) for (errors in names(designs)) {
  fit <- function() svyglm(formulas[[model]], designs[[errors]], family = if (model == "linear") gaussian() else quasibinomial())
  fit()
  calls <- if (errors == "jackknife") 5 else 50
  used <- system.time(for (i in seq_len(calls)) fit())
  cat(sprintf("svyglm %s %s,%.3g\n", model, errors, (used[["user.self"]] + used[["sys.self"]]) / calls))
}
