# Copies of this package's functions and constants that do not refer to it, since a cluster does not have it.
cut_loose <- function(names, package) {
  home <- new.env(parent = .BaseNamespaceEnv)
  for (name in names) {
    value <- package[[name]]
    if (is.function(value)) environment(value) <- home
    if (!is.environment(value) && !is.object(value)) home[[name]] <- value
  }
  home
}

server <- cut_loose(ls(topenv(), pattern = "^serve($|_)"), topenv())
