osre_version <- function() package_version(.Call(c_version))
