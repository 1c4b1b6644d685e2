# Turns deltasim's files into what mirt takes.

answers <- function(input, occasion = NULL) {
  rows <- if (is.null(occasion)) TRUE else input$data$occasion == unique(input$data$occasion)[occasion]
  as.matrix(input$data[rows, input$items$item])
}

# mirt's intercepts are -a b for graded items, and their running sum for gpcm items.
intercepts <- function(items) {
  d <- -items$a * as.matrix(items[grep("^b[0-9]+$", names(items))])
  if (items$model[1] == "gpcm") t(apply(d, 1, cumsum)) else d
}

# A model whose parameters are known.
known <- function(items) {
  d <- intercepts(items)
  every <- matrix(0:ncol(d), ncol(d) + 1, nrow(d), dimnames = list(NULL, items$item))
  values <- mirt(every, 1, items$model, pars = "values")
  values$value[values$name == "a1"] <- items$a
  for (k in seq_len(ncol(d))) values$value[values$name == paste0("d", k)] <- d[, k]
  values$est <- FALSE
  mirt(every, 1, items$model, pars = values, TOL = NaN, verbose = FALSE)
}
