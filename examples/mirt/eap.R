# mirt's EAP, given the generating items.
analyse <- function(data, items, mirt_model) {
  scores <- mirt::fscores(mirt_model, method = "EAP", response.pattern = as.matrix(data[items$item]))
  data.frame(estimand = "theta", id = data$id, estimate = scores[, "F1"], se = scores[, "SE_F1"])
}
