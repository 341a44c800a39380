p_value <- function(control, treated) {
  t.test(control, treated)$p.value
}
