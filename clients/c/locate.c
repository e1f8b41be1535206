/*
 * Finds the store as loam does: by the options, else the environment, else the configuration file.
 * A server's URL, and whatever loam would refuse, are left to loam.
 */
#include "loamc.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_settled(struct place place) { return place.store != NULL || place.needs_loam; }

bool is_among(const char *word, size_t length, const char *const *list) {
  for (; *list != NULL; list++) {
    if (strlen(*list) == length && strncmp(word, *list, length) == 0) {
      return true;
    }
  }
  return false;
}

static struct place from_options(char **words) {
  static const char *const flags[] = {
      "-c",     "--context", "-s",          "--strict", "-t",          "--time",  "--json", "-0",
      "--null", "-r",        "--recursive", "--stdin",  "--if-absent", "--stale",
      "--force", "--verbose", NULL};
  static const char *const valued[] = {"--store", "--server",      "--token-file", "--ca-file",
                                       "--ttl",   "--if-revision", "--idle",       "--default",
                                       "--delay", "--at",          NULL};
  static const char *const places[] = {"--store", "--server", NULL};
  struct place place = {0};
  for (; *words != NULL; words++) {
    const char *word = *words;
    size_t length = strcspn(word, "=");
    if (is_among(word, length, valued)) {
      const char *value = word[length] == '=' ? word + length + 1 : words[1] ? *++words : "";
      if (strncmp(word, "--store", length) == 0) {
        place.store = value;
      }
      place.needs_loam |= strncmp(word, "--server", length) == 0;
    } else if (!is_among(word, strlen(word), flags)) {
      break;
    }
  }
  /* Further on, only loam can tell whether such a word is an option or a value. */
  for (; *words != NULL && strcmp(*words, "--") != 0; words++) {
    place.needs_loam |= is_among(*words, strcspn(*words, "="), places);
  }
  return place;
}

const char *home(void) {
  const char *given = getenv("HOME");
  if (given == NULL || given[0] == '\0') {
    const struct passwd *user = getpwuid(getuid());
    given = user == NULL ? "" : user->pw_dir;
  }
  if (given[0] != '/') {
    fail(BAD_INPUT, "there is no home directory; set HOME, or give --store DIR");
  }
  return given;
}

static const char *xdg_directory(const char *variable, const char *in_home) {
  const char *given = getenv(variable);
  return join(given != NULL && given[0] == '/' ? given : join(home(), in_home), "/loam");
}

/* Such a word is an option, or a ~ that no shell has expanded, and loam says so. */
static bool is_no_directory(const char *word) {
  static const char *const slips[] = {"~", "=", "+", "@", NULL};
  return word[0] == '-' || is_among(word, strcspn(word, "/"), slips);
}

const char *locate_store(char **words) {
  struct place place = from_options(words);
  if (!is_settled(place)) {
    place = (struct place){getenv("LOAM_STORE"), getenv("LOAM_SERVER") != NULL};
  }
  if (!is_settled(place)) {
    place = read_configuration(xdg_directory("XDG_CONFIG_HOME", "/.config"));
  }
  if (place.needs_loam || (place.store != NULL && is_no_directory(place.store))) {
    return NULL;
  }
  if (place.store != NULL && place.store[0] == '\0') {
    fail(BAD_INPUT, "--store or LOAM_STORE is empty; set it, or leave it out");
  }
  return place.store != NULL ? place.store : xdg_directory("XDG_DATA_HOME", "/.local/share");
}
