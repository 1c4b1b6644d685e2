# The yardstick of table, plot and report: to load the summary of chalmers-2025 and draw its Figure 2.
needs("arrow", "ggplot2")

for (name in c("table", "plot", "report")) peer(name, "one ggplot2 figure", function(input) function() {
  summary <- read_parquet(file.path(input$folder, "summary.parquet"))
  power <- summary[summary$measure == "power" & summary$test_length == 5, ]
  figure <- ggplot(power, aes(theta, value, colour = label, fill = label)) +
    geom_ribbon(aes(ymin = value - 1.96 * mcse, ymax = value + 1.96 * mcse), alpha = 0.2, colour = NA) +
    geom_line() +
    facet_grid(item_set ~ delta) +
    theme_bw()
  ggsave(tempfile(fileext = ".pdf"), figure, width = 7, height = 5)
})
