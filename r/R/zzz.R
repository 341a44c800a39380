# Everything named serve..., cut loose from this package, which a cluster does not have.
server <- local({
  package <- topenv()
  home <- new.env(parent = .BaseNamespaceEnv)
  for (name in ls(package, pattern = "^serve($|_)")) {
    value <- package[[name]]
    if (is.function(value)) environment(value) <- home
    home[[name]] <- value
  }
  home
})
