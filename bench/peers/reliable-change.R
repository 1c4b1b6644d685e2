# Times mirt on the work of irt-change and invariance, on a simulated reference case of 500 people
# and 8 graded items at two occasions. Run it from the checkout's root. It prints lines of
# case,cpu_seconds_per_call; BenchmarkChange in analyse times deltasim on the same cases.
suppressMessages(library(mirt))
x <- read.csv("estimators/irt/mml/testdata/longitudinal/graded/responses.csv")
items <- setdiff(names(x), c("id", "occasion"))
pre <- x[x$occasion == "pre", items]
post <- x[x$occasion == "post", items]
report <- function(case, work) cat(sprintf("%s,%.4g\n", case, sum(system.time(work)[c("user.self", "sys.self")])))

model <- mirt(pre, 1, "graded", verbose = FALSE)
report("known-eap", RCI(model, pre, post, method = "EAP"))
report("known-wml", RCI(model, pre, post, method = "WLE"))

report("calibrated-estimated-prior", {
  groups <- multipleGroup(x[items], 1, factor(x$occasion, c("pre", "post")), itemtype = "graded",
                          invariance = c(items, "free_means", "free_var"), verbose = FALSE)
  RCI(extract.group(groups, 1), pre, post, mod_post = extract.group(groups, 2), method = "EAP")
})

# One fit of the joint model, with no standard errors. deltasim's case adds the fit without change.
wide <- setNames(cbind(pre, post), c(paste0(items, "_pre"), paste0(items, "_post")))
k <- length(items)
traits <- mirt.model(sprintf("Pre = 1-%d\nPost = %d-%d\nCOV = Pre*Post, Post*Post\nMEAN = Post", k, k + 1, 2 * k))
values <- mirt(wide, traits, "graded", pars = "values")
free <- function(names) values$parnum[values$item %in% names & values$est]
equal <- Map(c, free(names(wide)[1:k]), free(names(wide)[k + 1:k]))
report("invariance", mirt(wide, traits, "graded", constrain = equal, verbose = FALSE))
