# The jobs of table, plot, report and effects, from the summary of a run: chalmers-2025, or variances.
needs("arrow", "ggplot2")

load_summary <- function(input) as.data.frame(read_parquet(file.path(input$folder, "summary.parquet")))

# Means over the factors that the rows don't show, with their Monte Carlo errors.
means <- function(summary, measure, rows) {
  s <- summary[summary$measure == measure, ]
  by <- list(interaction(s[rows], lex.order = TRUE, drop = TRUE, sep = " "), droplevels(s$label))
  value <- tapply(s$value, by, mean)
  mcse <- tapply(s$mcse, by, function(e) sqrt(sum(e^2)) / length(e))
  array(sprintf("%.3f (%.3f)", value, mcse), dim(value), dimnames(value))
}

html_table <- function(cells) {
  rows <- rbind(c("", colnames(cells)), cbind(rownames(cells), cells))
  c("<table>", paste0("<tr><td>", apply(rows, 1, paste, collapse = "</td><td>"), "</td></tr>"), "</table>")
}

curves <- function(rows, panels) {
  ggplot(rows, aes(theta, value, colour = label, fill = label)) +
    geom_ribbon(aes(ymin = value - 1.96 * mcse, ymax = value + 1.96 * mcse), alpha = 0.2, colour = NA) +
    geom_line() +
    facet_grid(panels) +
    theme_bw()
}

lollipop <- function(rows, panels) {
  ggplot(rows, aes(value, factor(n1), colour = label)) +
    geom_pointrange(aes(xmin = value - 1.96 * mcse, xmax = value + 1.96 * mcse), position = position_dodge(0.5)) +
    facet_grid(panels) +
    theme_bw()
}

save <- function(figure, format) {
  path <- tempfile(fileext = paste0(".", format))
  ggsave(path, figure, width = 7, height = 5, device = if (format == "svg") svg)
  path
}

# Each study's tables and figures are those that deltasim makes of it. plot draws the first figure.
studies <- list(
  "chalmers-2025" = list(
    tables = function(s) lapply(c("bias", "rmsd"), means, summary = s, rows = c("delta", "test_length")),
    figures = list(
      function(s) curves(s[s$measure == "power" & s$test_length == 5, ], item_set ~ delta),
      function(s) curves(s[s$measure == "power" & s$test_length > 5, ], test_length + item_set ~ delta),
      function(s) curves(s[s$measure == "type1" & s$post_mean %in% c(0, NA), ], item_set ~ test_length),
      function(s) curves(s[s$measure == "type1" & s$method == "EAP", ], item_set ~ test_length)
    ),
    measure = "power", factors = c("item_set", "test_length", "delta", "theta", "label")
  ),
  variances = list(
    tables = function(s) lapply(levels(s$measure), means, summary = s, rows = c("n1", "sd1", "effect")),
    figures = list(
      function(s) lollipop(s[s$measure == "power", ], . ~ sd1),
      function(s) lollipop(s[s$measure == "type1", ], . ~ sd1),
      function(s) lollipop(s[s$measure == "bias", ], effect ~ sd1),
      function(s) lollipop(s[s$measure == "coverage", ], effect ~ sd1)
    ),
    measure = "coverage", factors = c("n1", "sd1", "effect", "method")
  )
)

job <- function(name, label, do) peer(name, label, function(input) function() do(studies[[basename(input$folder)]], load_summary(input)))

job("table", "arrow, tapply", function(study, summary) {
  out <- file(tempfile(), "w")
  for (cells in study$tables(summary)) write.table(cells, out, quote = FALSE, sep = "\t")
  close(out)
})

for (format in c("pdf", "svg", "png")) local({
  format <- format
  job(paste0("plot, ", toupper(format)), "ggplot2", function(study, summary) save(study$figures[[1]](summary), format))
})

job("report", "ggplot2, tapply", function(study, summary) {
  figures <- lapply(study$figures, function(figure) readLines(save(figure(summary), "svg"))[-1])
  writeLines(c("<!DOCTYPE html>", unlist(lapply(study$tables(summary), html_table)), unlist(figures)), tempfile(fileext = ".html"))
})

job("report, against one figure", "one ggplot2 figure", function(study, summary) save(study$figures[[1]](summary), "pdf"))

# The designs are balanced, so each term's cell means are swept out in turn. aov would build a column for each cell.
job("effects", "arrow, rowsum", function(study, summary) {
  s <- summary[summary$measure == study$measure, ]
  codes <- lapply(s[study$factors], function(f) match(f, unique(f)))
  left <- s$value - mean(s$value)
  total <- sum(left^2)
  shares <- c()
  for (order in 1:3) for (term in combn(study$factors, order, simplify = FALSE)) {
    cell <- Reduce(function(a, b) (a - 1L) * max(b) + b, codes[term])
    fit <- (rowsum(left, cell) / tabulate(cell))[cell]
    shares[paste(term, collapse = " x ")] <- sum(fit^2) / total
    left <- left - fit
  }
  write.csv(sort(shares, decreasing = TRUE), tempfile())
})
