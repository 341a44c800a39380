# R's syntax trees have no line for a call. So before parsing, the line is added to each name that stands
# before "(" or "::", and it is taken out again wherever a name or a string is used.

line_mark <- ".QzL"

mark_lines <- function(lines, first_line) {
  name <- "(?<![\\w.])(?!(?:if|for|while|function|repeat|else|in)[ \t(])([A-Za-z.][\\w.]*+)(?=[ \t]*(\\(|::))"
  lines <- gsub(name, "\\1.QzL", lines, perl = TRUE)
  # After a pipe, a function needs no brackets.
  bare <- "[ \t]*[A-Za-z][\\w.]*+)(?=[ \t]*(%|#|$))"
  lines <- gsub(paste0("(%>%", bare), "\\1.QzL", lines, perl = TRUE)
  piped <- which(c(FALSE, grepl("^[^#]*%>%\\s*$", lines, perl = TRUE))[seq_along(lines)])
  lines[piped] <- sub(paste0("^(", bare), "\\1.QzL", lines[piped], perl = TRUE)
  for (i in grep(line_mark, lines, fixed = TRUE)) {
    lines[[i]] <- gsub(line_mark, sprintf(".QzL%d_", i + first_line - 1L), lines[[i]], fixed = TRUE)
  }
  lines
}

unmarked <- function(texts) gsub("\\.QzL[0-9]+_", "", texts, perl = TRUE, useBytes = TRUE)

# A symbol's or string's name, and its line or else `line`.
split_mark <- function(symbol, line) {
  parts <- strsplit(as.character(symbol), line_mark, fixed = TRUE, useBytes = TRUE)[[1L]]
  if (length(parts) != 2L || !endsWith(parts[[2L]], "_")) {
    return(list(name = as.character(symbol), line = line))
  }
  list(name = parts[[1L]], line = as.integer(substr(parts[[2L]], 1L, nchar(parts[[2L]]) - 1L)))
}
