peer("file", "base R", function(input) function() {
  rows <- sample.int(nrow(input$data), replace = TRUE)
  list2DF(lapply(input$data, `[`, rows))
})

peer("t-test, one sample", "t.test", function(input) function() t.test(y ~ 1, input$data))
