# The study's design: 20 conditions, and many trials of each.

trials <- 1000
cases <- expand.grid(n = c(80, 40, 20, 10, 5), effect = c(0, 1), usual = c(3, 5), trial = seq_len(trials))
write.csv(cases[c("n", "effect", "usual")], "cases.csv", row.names = FALSE)
cat(nrow(cases), "cases in cases.csv\n")
