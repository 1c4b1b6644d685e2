# Writes this folder's simulated data and expected values: Rscript make.R
save <- function(x, file) {
  x[] <- lapply(x, function(v) if (is.double(v)) sprintf("%.17g", v) else v)
  write.csv(x, file, row.names = FALSE, quote = FALSE)
}
set.seed(1)
d <- data.frame(group = sample(rep(0:3, c(5, 12, 9, 14))))
d$y <- round(rnorm(40, d$group / 2, 4 - d$group), 3)
d$later <- round(d$y + rnorm(40, 0.3), 3)
d$y[c(3, 17)] <- NA; d$later[8] <- NA; d$group[30] <- NA
write.csv(d, "data.csv", row.names = FALSE)

a <- d$y[d$group %in% 0]; b <- d$y[d$group %in% 3]
save(do.call(rbind, lapply(c("two.sided", "less", "greater"), function(alternative) {
  test <- function(...) t.test(..., mu = 0.25, conf.level = 0.9, alternative = alternative)
  fits <- list(student = test(b, a, var.equal = TRUE), welch = test(b, a),
               paired = test(d$later, d$y, paired = TRUE), one = test(d$y))
  data.frame(test = names(fits), alternative, t(sapply(fits, function(f) with(f, c(
    se = stderr, df = unname(parameter), statistic = unname(statistic), p = p.value,
    lower = conf.int[1], upper = conf.int[2])))))
})), "t.csv")

oneway <- function(equal) with(oneway.test(y ~ group, d, var.equal = equal), unname(c(statistic, parameter, p.value)))
e <- na.omit(d[c("y", "group")]); n <- table(e$group)
part <- (1 - n / sum(n)) * tapply(e$y, e$group, var)
star <- c(sum(n * (tapply(e$y, e$group, mean) - mean(e$y))^2) / sum(part), 3, sum(part)^2 / sum(part^2 / (n - 1)))
f <- rbind(oneway(TRUE), oneway(FALSE), c(star, pf(star[1], star[2], star[3], lower.tail = FALSE)))
colnames(f) <- c("statistic", "df1", "df2", "p")
save(data.frame(test = c("f", "welch", "brown-forsythe"), f), "f.csv")

grid <- expand.grid(t = c(1e-9, 0.1, 0.7, 1.96, 3, 5.5, 7, 12, 30, 1e3, 1e12, 1e200),
                    df = c(0.01, 0.3, 1, 1.7, 2, 3.5, 9.3, 15.99, 16, 23.4, 58, 300.5, 1e4, 3e5, Inf))
save(transform(grid, tail = pt(t, df, lower.tail = FALSE)), "tails.csv")
