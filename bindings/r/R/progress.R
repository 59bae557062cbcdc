# The progress bar.

seconds_before_bar <- 1
bar_width <- 30

# The value of `call(report)`, where `report` is what the argument `progress` asks for.
with_progress <- function(progress, call) {
  if (!is.function(progress) && !(is.logical(progress) && length(progress) == 1 && !is.na(progress))) {
    refuse("progress", "must be TRUE, FALSE or a function of stage and fraction")
  }
  if (is.function(progress) || !progress) {
    return(call(if (is.function(progress)) progress))
  }
  bar <- new_bar()
  on.exit(bar$erase())
  call(bar$draw)
}

# A bar on the standard error stream that appears once a call has proved long.
new_bar <- function(start = Sys.time()) {
  force(start)
  state <- new.env()
  state$line <- ""
  draw <- function(stage, fraction) {
    if (unclass(Sys.time()) - unclass(start) >= seconds_before_bar) {
      line <- sprintf("[%-*s] %3d%% %s", bar_width, strrep("=", fraction * bar_width), floor(100 * fraction), stage)
      if (line != state$line) cat("\r", formatC(line, width = -nchar(state$line)), sep = "", file = stderr())
      state$line <- line
    }
  }
  erase <- function() {
    if (nzchar(state$line)) cat("\r", strrep(" ", nchar(state$line)), "\r", sep = "", file = stderr())
  }
  list(draw = draw, erase = erase)
}
