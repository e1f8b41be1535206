/*
 * What a cached result depends on besides its words. The server hashes it as loam would, so it is
 * given here as loam would see it after its launcher has run.
 */
#include "loamc.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct stat *one, const char *path) {
  struct stat other;
  return stat(path, &other) == 0 && one->st_dev == other.st_dev && one->st_ino == other.st_ino;
}

/* A shell keeps a PWD that leads to its directory, as through a symbolic link, and else resets it. */
static bool is_kept_by_shells(const char *named) {
  struct stat here;
  return named != NULL && named[0] == '/' && stat(".", &here) == 0 && is_same_file(&here, named);
}

struct caller describe_caller(void) {
  struct caller caller = {.directory = realpath(".", NULL)};
  const char *named = getenv("PWD");
  caller.named_directory = is_kept_by_shells(named) ? named : caller.directory;
  struct stat input;
  caller.has_piped_input = !isatty(STDIN_FILENO) &&
                           !(fstat(STDIN_FILENO, &input) == 0 && is_same_file(&input, "/dev/null"));
  return caller;
}
