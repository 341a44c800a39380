# debug_r.sh has Rscript read this through R_TESTS. It opens R's debugger at an error and at browser().
local({ # nolint: cyclocomp_linter. It only keeps these functions out of the script's sight.
  Sys.setenv(R_TESTS = Sys.getenv("FERRY_R_TESTS"))
  Sys.unsetenv("FERRY_R_TESTS")
  if (nzchar(Sys.getenv("R_TESTS"))) source(Sys.getenv("R_TESTS"))

  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[[1L]])
  script <- gsub("~+~", " ", script, fixed = TRUE)
  lines <- if (file.exists(script)) readLines(script, warn = FALSE) else character()
  done <- 0L # the script's top-level expressions that have ended
  on_terminal <- FALSE

  # The debugger reads its commands from the script unless R is interactive. Only parallel can change that.
  use_terminal <- function(wanted) {
    if (wanted != on_terminal) {
      .Call(asNamespace("parallel")$C_mc_interactive, wanted)
      options(echo = wanted) # for the prompt
    }
    on_terminal <<- wanted
  }

  leave <- function() {
    halt <- function(...) quit("no", 1L, runLast = FALSE)
    suppressWarnings(halt())
    # R refuses that while a frame is being stepped through, but a finalizer sees no frames.
    reg.finalizer(new.env(), halt)
    gc()
  }

  browse <- function(frame, ...) {
    use_terminal(TRUE)
    # As a promise, since eval() would add a frame, and `n` would step through that one.
    do.call(delayedAssign, list("session", as.call(list(.Primitive("browser"), ...)), frame, environment()))
    get("session")
  }

  # R numbers the lines of each top-level expression from 1, and names no file.
  lines_before <- function(piece) {
    whole <- paste(c(lines, ""), collapse = "\n")
    at <- regexpr(paste(piece, collapse = "\n"), whole, fixed = TRUE, useBytes = TRUE)
    if (at < 0L) NA else sum(charToRaw(whole)[seq_len(at - 1L)] == charToRaw("\n"))
  }

  place_of <- function(call) {
    reference <- attr(call, "srcref")
    if (is.null(reference)) return("")
    file <- attr(reference, "srcfile")
    if (nzchar(file$filename)) return(paste0(file$filename, ":", reference[[1L]]))
    line <- reference[[1L]] + lines_before(file$lines)
    if (is.na(line)) "" else paste0(script, ":", line)
  }

  # The script's expression that is running, or has just ended. Later ones may not parse.
  current <- function() {
    parsed <- tryCatch(parse(text = lines, n = done + 1L, keep.source = TRUE), error = function(...) NULL)
    if (length(parsed) <= done) return(NULL)
    list(code = parsed[[done + 1L]], line = attr(parsed, "srcref")[[done + 1L]][[1L]])
  }

  # The last call is the handler's own, made where the error arose.
  show_calls <- function(calls) {
    places <- vapply(calls, place_of, "")
    if (!nzchar(places[[1L]])) places[[1L]] <- paste(c(script, current()$line), collapse = ":")
    texts <- vapply(calls, function(call) {
      attr(call, "srcref") <- NULL
      strtrim(deparse(call, 70L, nlines = 1L), 70L)
    }, "")
    last <- length(calls)
    texts[[last]] <- "(the error)"
    rows <- sprintf("%3d  %s  %s", seq_len(last), format(places), texts)
    if (last > 1L && places[[last]] %in% c("", places[[last - 1L]])) rows <- rows[-last]
    if (last > 40L) rows <- c(rows[1:15], "     ...", rows[-seq_len(last - 20L)])
    cat("Calls:", rows, sep = "\n", file = stderr())
  }

  stop_at_error <- function() {
    is_at_prompt <- !is.null(tryCatch(list(browserText()), error = function(...) NULL))
    if (is_at_prompt) return(NULL) # a slip in a command to the debugger
    on.exit(leave())
    sink(type = "message")
    while (sink.number() > 0L) sink()
    show_calls(as.list(sys.calls()))
    own <- Filter(function(frame) identical(topenv(frame, NULL), globalenv()), as.list(sys.frames()))
    frame <- c(globalenv(), own)[[length(own) + 1L]]
    depth <- Position(function(other) identical(other, frame), sys.frames())
    name <- if (is.na(depth)) "the top level" else paste0(deparse(sys.call(depth)[[1L]], nlines = 1L), "()")
    message("Stopped in ", name, ". ls() lists its variables; Q leaves.")
    browse(frame, skipCalls = if (is.na(depth)) sys.nframe() + 3L else sys.nframe() - depth + 2L)
  }

  # After a stack overflow the handler cannot run, and R would go on. So R 4 gets it only as an error comes.
  arm <- function(condition = NULL) {
    handler <- if (!inherits(condition, "stackOverflowError")) as.call(list(stop_at_error))
    options(error = handler, showErrorCalls = is.null(handler))
  }
  is_old <- getRversion() < "4.0.0"
  if (!is_old) globalCallingHandlers(error = arm, interrupt = arm)
  leave_after_overflow <- function() if (is_old && startsWith(geterrmessage(), "Error: C stack")) leave()
  if (is_old) assign(".Last.sys", leave_after_overflow, .AutoloadEnv)

  prepare <- function(...) {
    options(keep.source = TRUE, prompt = "The script has stopped; Ctrl-D leaves. > ") # after Q in a loop
    if (is_old) arm()
  }
  setHook(packageEvent("stats", "attach"), prepare) # after the profiles
  prepare()

  addTaskCallback(function(code, ...) {
    # R calls this after each command to the debugger too.
    if (on_terminal && (sys.nframe() > 1L || !identical(deparse(code), deparse(current()$code)))) return(TRUE)
    leave_after_overflow()
    done <<- done + 1L
    use_terminal(FALSE)
    prepare()
    TRUE
  })

  # Here the script finds these before base's, and cannot remove them.
  assign("interactive", function() FALSE, .AutoloadEnv)
  assign("browser", envir = .AutoloadEnv, function(text = "", condition = NULL, expr = TRUE, ...) {
    if (!expr) return(invisible())
    # Q unwinds every frame, and would leave R at its prompt.
    if_unwound <- function() if (identical(returnValue(leave), leave)) leave()
    do.call(on.exit, list(as.call(list(if_unwound)), TRUE), envir = sys.frame(1L))
    browse(parent.frame(), text = text, condition = condition, skipCalls = 3L)
    invisible()
  })
}, new.env(parent = .BaseNamespaceEnv))
