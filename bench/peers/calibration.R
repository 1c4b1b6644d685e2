needs("mirt")

fit <- function(errors) function(input) {
  x <- answers(input, 1)
  function() mirt(x, 1, "gpcm", SE = errors, verbose = FALSE)
}
peer("calibration", "mirt", fit(FALSE))
peer("calibration, with errors", "mirt", fit(TRUE))

# One fit of two correlated traits with equal items. deltasim also fits the model without change.
peer("invariance", "mirt", rows = 2000, function(input) {
  wide <- cbind(answers(input, 1), answers(input, 2))
  k <- ncol(wide) / 2
  colnames(wide) <- paste0("i", seq_len(2 * k))
  traits <- mirt.model(sprintf("Pre = 1-%d\nPost = %d-%d\nCOV = Pre*Post, Post*Post\nMEAN = Post", k, k + 1, 2 * k))
  values <- mirt(wide, traits, "gpcm", pars = "values")
  free <- function(items) values$parnum[values$item %in% colnames(wide)[items] & values$est]
  equal <- Map(c, free(1:k), free(k + 1:k))
  function() mirt(wide, traits, "gpcm", constrain = equal, verbose = FALSE)
})
