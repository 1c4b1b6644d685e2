# From file to file. The model of known items is built beforehand.
needs("mirt")

# Reads the input's rows from a file, and writes the table that `work` makes of them.
through_files <- function(work) function(input) {
  model <- known(input$items)
  path <- tempfile()
  write.csv(input$data, path, row.names = FALSE, quote = FALSE)
  function() write.csv(work(model, list(data = read.csv(path), items = input$items)), tempfile(), row.names = FALSE)
}

score <- function(method) through_files(function(model, input) {
  data.frame(id = input$data$id, fscores(model, method = method, response.pattern = answers(input)))
})
peer("score, EAP", "mirt fscores", score("EAP"))
peer("score, WML", "mirt fscores", score("WLE"), people = 200)

peer("analyse, EAP change", "mirt RCI", through_files(function(model, input) {
  RCI(model, as.data.frame(answers(input, 1)), as.data.frame(answers(input, 2)))
}))

calibrate <- function(itemtype) function(input) {
  path <- list.files(input$folder, "^(data|responses)[.]csv$", full.names = TRUE)
  function() {
    fit <- mirt(read.csv(path)[-1], 1, itemtype, verbose = FALSE)
    write.csv(coef(fit, simplify = TRUE)$items, tempfile())
  }
}
itemtypes <- c(`2pl` = "2PL", graded = "graded", gpcm = "gpcm", pcm = "Rasch", rsm = "rsm")
invisible(Map(function(model, itemtype) peer(paste("calibrate,", model), "mirt", calibrate(itemtype)), names(itemtypes), itemtypes))
