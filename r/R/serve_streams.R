# Element i draws from the i-th stream after the seed's, as parallel::nextRNGStream() would reach it. A worker
# jumps straight there, with powers of the matrices that make one step.

serve_moduli <- rep(c(4294967087, 4294944443), each = 3L)

# Each half of `state` times its half of `step`, in parts that doubles hold exactly.
serve_multiply <- function(step, state) {
  state <- matrix(state, 2L, byrow = TRUE)[rep(1:2, each = 3L), ]
  products <- ((step * (state %/% 65536)) %% serve_moduli * 65536 + step * (state %% 65536)) %% serve_moduli
  rowSums(products) %% serve_moduli
}

serve_unsigned <- function(numbers) ifelse(is.na(numbers), 2^31, numbers %% 2^32)

serve_signed <- function(numbers) as.integer(ifelse(numbers == 2^31, NA, numbers - 2^32 * (numbers > 2^31)))

# For 1, 2, 4, ... streams. Made once, when the package is built.
serve_steps <- local({
  unit <- function(column) rep(as.integer(1:3 == column), 2L)
  step <- sapply(1:3, function(column) serve_unsigned(parallel::nextRNGStream(c(407L, unit(column)))[-1L]))
  square <- function(step, ...) sapply(1:3, function(column) serve_multiply(step, step[, column]))
  Reduce(square, 1:30, step, accumulate = TRUE)
})

serve_streams <- function(seed) {
  set.seed(seed, "L'Ecuyer-CMRG", "Inversion", "Rejection")
  first <- globalenv()$.Random.seed
  list2env(list(first = first, place = 0, state = first))
}

serve_stream <- function(streams, place) {
  if (is.null(streams) || place == streams$place) return(streams$state)
  state <- serve_unsigned(streams$first[-1L])
  for (step in serve_steps[as.logical(intToBits(place))[-32L]]) state <- serve_multiply(step, state)
  c(streams$first[[1L]], serve_signed(state))
}

serve_remember_stream <- function(streams, place, state) {
  if (!is.null(streams)) list2env(list(place = place, state = state), streams)
}
