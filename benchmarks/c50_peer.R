# C5.0 as a contender of peers.py. Only its C routine is timed, which includes its parsing of the
# rows. It has R's default settings, but for subset = FALSE.
invisible(loadNamespace("C50"))
arguments <- commandArgs(TRUE)
mode <- strsplit(arguments[1], " ")[[1]]
cpu <- function() sum(proc.time()[1:2])

for (stem in arguments[-1]) {
  names <- paste0(readLines(paste0(stem, ".names")), "\n", collapse = "")
  lines <- paste0(readLines(paste0(stem, ".data")), "\n")
  labels <- as.integer(sub(".*,", "", lines)) + 1
  folds <- scan(paste0(stem, ".folds"), quiet = TRUE)
  seconds <- errors <- 0
  for (fold in 0:9) {
    trains <- folds != fold
    sizes <- tabulate(labels[trains], max(labels))
    present <- which(sizes > 0)
    problems <- if (mode[1] == "native") list(seq_along(sizes)) else combn(present, 2, simplify = FALSE)
    # Each problem declares only its own classes, as it would through C5.0().
    declared <- lapply(problems, function(own) {
      sub(": [0-9,]+\\.\n$", paste0(": ", paste(own - 1, collapse = ","), ".\n"), names)
    })
    texts <- lapply(problems, function(own) paste(lines[trains & labels %in% own], collapse = ""))
    started <- cpu()
    trees <- Map(function(names, text) {
      .C("C50", names, text, "", FALSE, FALSE, 0L, as.integer(mode[2]), FALSE, 0, 1L, 0L, 0.25, 2L,
         FALSE, TRUE, tree = "", rules = "", output = "", PACKAGE = "C50")$tree
    }, declared, texts)
    seconds <- seconds + cpu() - started

    n <- sum(!trains)
    cases <- paste(sub(",[0-9]+\n", ",?\n", lines[!trains]), collapse = "")
    votes <- matrix(sizes / (sum(sizes) + 1), n, length(sizes), byrow = TRUE) # for the larger class
    for (i in seq_along(problems)) {
      own <- problems[[i]]
      answers <- .C("predictions", cases, declared[[i]], trees[[i]], "", "", pred = integer(n),
                    double(n * length(own)), 0L, "", PACKAGE = "C50")$pred
      cells <- cbind(seq_len(n), own[answers])
      votes[cells] <- votes[cells] + 1
    }
    errors <- errors + sum(max.col(votes, "first") != labels[!trains])
  }
  cat(seconds, errors, "\n")
}
