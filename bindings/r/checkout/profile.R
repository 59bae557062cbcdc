# With no repository, `R CMD check` and the installs stay off the network.
options(repos = character())
