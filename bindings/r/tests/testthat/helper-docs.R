# The R blocks of a Markdown page, less its install lines.
example_blocks <- function(page) {
  text <- paste(readLines(page), collapse = "\n")
  blocks <- regmatches(text, gregexpr("(?ms)^```r\n\\K.*?(?=^```)", text, perl = TRUE))[[1]]
  blocks[!grepl("<repository URL>", blocks, fixed = TRUE)]
}
