# Errors, which all have the class `osre_error` and say where the fault lies.

refuse <- function(argument, ..., row = NA, column = NA, names = NULL) {
  place <- c(argument, if (!is.na(row)) paste("row", whole(row)), if (!is.na(column)) paste("column", whole(column)))
  raise(paste0(toString(place), ": ", ...), 1L, argument, row, column, names)
}

# The value of a call to the library. If that is a failure, it is raised, with the name of the column at fault.
checked <- function(value, x_names = NULL, y_names = NULL) {
  if (inherits(value, "osre_failure")) {
    names <- if (value$argument == "y") y_names else x_names
    raise(value$message, value$code, value$argument, value$row, value$column, names)
  }
  value
}

raise <- function(message, code, argument, row, column, names) {
  if (!is.na(column) && column <= length(names)) {
    named <- paste0(" (", quoted(names[column]), ")")
    end <- regexpr(":", message, fixed = TRUE)
    message <- paste0(substr(message, 1, end - 1), named, substr(message, end, nchar(message)))
  }
  stop(errorCondition(message, code = code, argument = argument, row = row, column = column, class = "osre_error"))
}

quoted <- function(text) encodeString(as.character(text), quote = '"')

whole <- function(number) format(number, scientific = FALSE)
