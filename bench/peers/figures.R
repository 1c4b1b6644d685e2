# Times loading a Chalmers summary and drawing its Figure 2 with ggplot2, packages and all.
# Usage: Rscript figures.R RUN_FOLDER [FILE]
arguments <- commandArgs(TRUE)
out <- if (length(arguments) > 1) arguments[2] else tempfile(fileext = ".pdf")
time <- system.time({
  library(ggplot2)
  results <- arrow::read_parquet(file.path(arguments[1], "summary.parquet"))
  power <- subset(results, measure == "power" & test_length == 5)
  figure <- ggplot(power, aes(theta, value, colour = label, fill = label)) +
    geom_ribbon(aes(ymin = value - 1.96 * mcse, ymax = value + 1.96 * mcse), alpha = 0.2, colour = NA) +
    geom_line() +
    facet_grid(item_set ~ delta) +
    theme_bw() +
    theme(legend.position = "bottom")
  ggsave(out, figure, width = 7, height = 5)
})
cat(sprintf("load-and-draw,%.3f\n", time[["user.self"]] + time[["sys.self"]]))
