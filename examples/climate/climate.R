# Summarises one year of daily weather by month:  Rscript climate.R 1996
# The weather is made up, and seeded by the year, so every machine gets the same results.

daily_weather <- function(year) {
  set.seed(year)
  date <- seq(as.Date(ISOdate(year, 1, 1)), as.Date(ISOdate(year, 12, 31)), by = "day")
  days <- length(date)
  season <- -cos(2 * pi * (seq_len(days) - 20) / days)
  warming <- 0.03 * (year - 1980)
  data.frame(
    month = as.integer(format(date, "%m")),
    celsius = round(6 + 15 * season + warming + rnorm(days, sd = 4), 1),
    rain_mm = round(rbinom(days, 1, 0.4) * rexp(days, 1 / 6), 1)
  )
}

monthly_summary <- function(weather) {
  by_month <- function(values, summary) as.vector(tapply(values, weather$month, summary))
  data.frame(
    month = 1:12,
    mean_celsius = round(by_month(weather$celsius, mean), 2),
    frost_days = by_month(weather$celsius < 0, sum),
    rain_mm = round(by_month(weather$rain_mm, sum), 1)
  )
}

year <- commandArgs(trailingOnly = TRUE)
if (length(year) != 1 || !grepl("^[0-9]{4}$", year)) {
  stop("give one year, such as: Rscript climate.R 1996", call. = FALSE)
}
year <- as.integer(year)

weather <- daily_weather(year)
dir.create("results", showWarnings = FALSE)
write.csv(monthly_summary(weather), file.path("results", paste0(year, ".csv")), row.names = FALSE)
cat(sprintf(
  "%d: mean %.2f C, %d frost days, %.0f mm of rain\n",
  year, mean(weather$celsius), sum(weather$celsius < 0), sum(weather$rain_mm)
))
