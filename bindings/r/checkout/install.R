# Installs the package in empty libraries outside the checkout, from the archive given and from a git URL of the
# checkout's last commit, and runs the first example of docs/r.md in each. Run from the root of the checkout.

source("bindings/r/tests/testthat/helper-docs.R")
example <- tempfile(fileext = ".R")
writeLines(example_blocks("docs/r.md")[1], example)
archive <- normalizePath(commandArgs(trailingOnly = TRUE))
origin <- tempfile()
stopifnot(system2("git", c("clone", "--quiet", ".", origin)) == 0)
setwd(tempdir())

run_after <- function(install) {
  library <- tempfile()
  dir.create(library)
  install(library)
  stopifnot(dir.exists(file.path(library, "osre")))
  output <- system2(file.path(R.home("bin"), "Rscript"), example, stdout = TRUE, env = paste0("R_LIBS=", library))
  stopifnot(is.null(attr(output, "status")), any(grepl("osre linear model", output)))
}

run_after(function(library) install.packages(archive, library, repos = NULL))
run_after(function(library) {
  remotes::install_git(paste0("file://", origin), "bindings/r", lib = library, dependencies = FALSE, force = TRUE)
})
cat("The R package installs and runs from an archive and from git\n")
