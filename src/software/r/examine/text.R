# Files and their text. Every byte outside ASCII is spelt in letters while it is in here, so that nothing
# depends on the locale or on a file's encoding.

byte_mark <- "QzX"
byte_order_mark <- "QzXefQzXbbQzXbf"

words <- function(text) {
  found <- strsplit(chartr("\n", " ", text), " ", fixed = TRUE)[[1L]]
  found[nzchar(found)]
}

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

bytes_to_ascii <- function(bytes) {
  high <- bytes > as.raw(127L)
  if (!any(high)) return(rawToChar(bytes))
  pieces <- rawToChar(bytes, multiple = TRUE)
  pieces[high] <- paste0(byte_mark, as.character(bytes[high]))
  paste(pieces, collapse = "")
}

to_ascii <- function(texts) {
  vapply(texts, function(text) bytes_to_ascii(charToRaw(text)), "", USE.NAMES = FALSE)
}

from_ascii <- function(texts) {
  for (i in grep(byte_mark, texts, fixed = TRUE)) {
    bytes <- charToRaw(texts[[i]])
    starts <- gregexpr("QzX[89a-f][0-9a-f]", texts[[i]], perl = TRUE)[[1L]]
    if (starts[[1L]] < 0L) next
    bytes[starts] <- as.raw(strtoi(substring(texts[[i]], starts + 3L, starts + 4L), 16L))
    texts[[i]] <- rawToChar(bytes[-outer(starts, 1:4, `+`)])
  }
  texts
}

# NULL if there is no such file to read. NUL bytes are dropped, and the attribute `binary` tells of them.
read_text <- function(path) {
  note("file", path)
  path <- from_ascii(path)
  size <- file.size(path)
  if (is.na(size) || dir.exists(path)) return(NULL)
  # Opening a named pipe, whose size is 0, would wait for ever.
  bytes <- if (size == 0) raw() else tryCatch(readBin(path, "raw", size), error = function(error) NULL)
  if (is.null(bytes)) return(NULL)
  structure(bytes_to_ascii(bytes[bytes != as.raw(0L)]), binary = any(bytes == as.raw(0L)))
}

without_order_mark <- function(text) {
  if (startsWith(text, byte_order_mark)) substr(text, nchar(byte_order_mark) + 1L, nchar(text)) else text
}

split_lines <- function(text, lone_return_ends_line = TRUE) {
  text <- gsub("\r\n", "\n", without_order_mark(text), fixed = TRUE)
  if (lone_return_ends_line) text <- chartr("\r", "\n", text)
  strsplit(text, "\n", fixed = TRUE)[[1L]]
}

line_of_offset <- function(text, offsets) {
  findInterval(offsets - 1L, which(charToRaw(text) == as.raw(10L))) + 1L
}

matches_any <- function(pattern, texts) any(grepl(pattern, texts, perl = TRUE))

# The groups of the first match; none if there is no match.
captures <- function(pattern, text) regmatches(text, regexec(pattern, text, perl = TRUE))[[1L]][-1L]
