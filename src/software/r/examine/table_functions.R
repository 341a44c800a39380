# What is known of other functions and packages. Rows with brackets are as in the table of file functions;
# those without are "package function function ...".

worker_functions <- c(
  "*(spec) makeCluster",
  "*(count) makeMPIcluster startMPIcluster",
  "Rmpi(Rscript nslaves) mpi.spawn.Rslaves",
  "*(names) makePSOCKcluster makeSOCKcluster",
  "*(nnodes) makeForkCluster",
  "*(workers) makeClusterPSOCK MulticoreParam SnowParam",
  "*(cl) registerDoParallel",
  "*(cores) registerDoMC",
  "*(threads) setDTthreads blas_set_num_threads omp_set_num_threads",
  "*(numThreads) setThreadOptions",
  "mirai(n) daemons"
)

namespace_functions <- c(
  "base(package) loadNamespace requireNamespace",
  "base(ns) attachNamespace asNamespace",
  "base(name) getNamespace",
  "utils(pkg) packageVersion"
)

applying_functions <- c(
  "base(X:items FUN:applied) lapply",
  "base(X:items FUN:applied ... simplify USE.NAMES) sapply",
  "base(X:items FUN:applied FUN.VALUE ... USE.NAMES) vapply",
  "base(f:applied items:items) Map",
  "base(FUN:applied items:items ... SIMPLIFY) mapply",
  "purrr(.x:items .f:applied) map walk map_lgl map_chr map_dbl map_int map_df map_dfr"
)

installers <- c(
  "utils install.packages update.packages", "BiocManager install", "renv restore install",
  "devtools install", "pak pak pkg_install", "pacman p_install p_load_gh", "BiocInstaller biocLite",
  "* install_github install_gitlab install_bitbucket install_git install_url install_local install_version
     install_cran install_bioc install_deps"
)

library_changers <- c(
  "base .libPaths", "renv activate load use", "withr with_libpaths local_libpaths", "checkpoint checkpoint",
  "groundhog groundhog.library", "librarian shelf", "packrat on", "xfun pkg_attach2 pkg_load2"
)

downloaders <- c(
  "base url", "httr GET POST PUT HEAD DELETE RETRY", "httr2 req_perform", "RCurl getURL",
  "curl curl curl_fetch_memory curl_fetch_disk multi_download"
)

# Names that several packages use, so that they count only once their package is attached.
common_names <- "abort activate brick checkpoint curl daemons export import install load map on pak path r
  raster rast restore rscript run shelf use vect walk expr exprs GET POST PUT HEAD DELETE"

# Functions that certainly evaluate all their arguments, or their first.
forcing_all <- "^ %% %/% %in% %o% cat message warning print.default cbind rbind data.frame matrix array sum
  prod range abs sqrt exp log round floor ceiling numeric character integer logical identical is.null is.na
  nrow ncol dim names colnames rownames nchar tolower toupper trimws basename dirname gsub sub grepl grep
  strsplit table file.exists dir.exists as.logical as.vector crossprod bind_rows bind_cols structure class"

forcing_first <- "print head tail str summary plot mean median sd var t as.data.frame as.matrix as.list
  as.factor factor as.Date format subset transform with within merge split apply aggregate order rep seq
  na.omit scale setNames rowSums colSums rowMeans colMeans solve system.time stopifnot View toString
  as_tibble glimpse filter select mutate transmute summarise summarize arrange group_by ungroup rename
  distinct count slice pull left_join right_join inner_join full_join anti_join drop_na pivot_longer
  pivot_wider gather spread separate unite clean_names ggplot as.data.table setDT rbindlist melt dcast
  st_transform st_as_sf %do% %dopar% %dorng% %:%"

threaded_functions <- "%*% %o% %x% %dopar% %dorng% %dofuture% solve crossprod tcrossprod svd La.svd chol
  chol2inv eigen qr qr.solve backsolve forwardsolve det determinant outer prcomp princomp cmdscale cancor
  factanal mahalanobis mclapply mcmapply mcparallel pvec parLapply parSapply parApply clusterApply
  clusterMap .C .Call .Fortran .External dyn.load"

argument_functions <- "commandArgs argv params parse_args OptionParser ArgumentParser arg_parser docopt
  getopt"

argument_packages <- "optparse argparse argparser docopt getopt optigrab R.utils batch funr scribe Rapp"

random_functions <- "sample sample.int rbeta rbinom rcauchy rchisq rexp rf rgamma rgeom rhyper rlnorm rlogis
  rmultinom rnbinom rnorm rpois rsignrank rt runif rweibull rwilcox rWishart r2dtable mvrnorm rmvnorm
  sample_n sample_frac slice_sample arima.sim simulate"

serial_packages <- "argparser assertthat cli crayon digest docopt dplyr forcats fs getopt ggplot2 glue haven
  here janitor jsonlite knitr lubridate magrittr openxlsx optparse pacman purrr R6 RColorBrewer readxl rlang
  rmarkdown rprojroot rstudioapi scales stringr tibble tidyr withr writexl xml2 yaml"
