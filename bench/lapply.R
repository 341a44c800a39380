# One whole R process: Rscript lapply.R TOOL WORK. It prints a digest of the results.
arguments <- commandArgs(trailingOnly = TRUE)
tiny <- function(x) x * 2
# Every eighth element of the first half is slow, which an even split gives to one worker.
uneven <- function(x) {
  Sys.sleep(if (x <= 64 && x %% 8 == 0) 0.5 else 0.005)
  x
}
work <- switch(arguments[[2L]],
  tiny = list(x = seq_len(1e5), fun = tiny),
  million = list(x = seq_len(1e6), fun = tiny),
  shared = list(x = seq_len(100), fun = function(x, big) big[[x]], more = list(big = seq_len(25e6) + 0.5)),
  uneven = list(x = seq_len(128), fun = uneven)
)

with_more <- function(apply, ...) do.call(apply, c(list(...), work$more))

results <- switch(arguments[[1L]],
  ferry = with_more(ferry::ferry_lapply, work$x, work$fun, .on = "local", .parallel = 2, .seed = 1),
  parLapply = {
    cluster <- parallel::makeCluster(2)
    values <- with_more(parallel::parLapply, cluster, work$x, work$fun)
    parallel::stopCluster(cluster)
    values
  },
  future.apply = {
    options(future.globals.maxSize = Inf)
    future::plan(future::multisession, workers = 2)
    with_more(future.apply::future_lapply, work$x, work$fun)
  },
  mirai = {
    mirai::daemons(2)
    # Sent once to each worker, as its manual advises for a large object.
    if (!is.null(work$more)) mirai::everywhere(NULL, big = work$more$big)
    fun <- if (is.null(work$more)) work$fun else function(x) globalenv()$big[[x]]
    values <- mirai::mirai_map(work$x, fun)[]
    mirai::daemons(0)
    values
  },
  clustermq = {
    options(clustermq.scheduler = "multiprocess", clustermq.host = "127.0.0.1", clustermq.data.warning = Inf)
    # Its own small chunks would take a minute, in collecting garbage after each.
    clustermq::Q(work$fun, x = work$x, const = as.list(work$more), n_jobs = 2, verbose = FALSE,
                 chunk_size = ceiling(length(work$x) / 64))
  }
)
cat(length(results), sprintf("%.1f", sum(unlist(results) * seq_along(results) %% 7)), "\n")
