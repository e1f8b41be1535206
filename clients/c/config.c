/*
 * Reads the configuration file by the rules of loam's own ConfigLine.java. A line that loam would
 * refuse, or might, is left to loam.
 */
#include "loamc.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct value {
  const char *text;
  /* The quotation mark around it, or 0. */
  char quote;
  /* All that follows it on the line. */
  const char *comment;
};

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static bool is_blank(char character) { return character == ' ' || character == '\t'; }

static char *strip(char *text) {
  for (size_t length = strlen(text); length > 0 && is_blank(text[length - 1]); length--) {
    text[length - 1] = '\0';
  }
  return text + strspn(text, BLANKS);
}

static bool is_blank_or_comment(const char *text) {
  text += strspn(text, BLANKS);
  return *text == '\0' || *text == '#' || *text == ';' || starts_with(text, "//");
}

/* export LOAM_STORE is as good as store. */
static const char *canonical(char *name) {
  for (char *at = name; *at != '\0'; at++) {
    *at = *at == '_' ? '-' : (char)tolower((unsigned char)*at);
  }
  if (starts_with(name, "export") && is_blank(name[strlen("export")])) {
    name = strip(name + strlen("export"));
  }
  return starts_with(name, "loam-") ? name + strlen("loam-") : name;
}

/* The text of a faulty value is empty. */
static struct value parse_value(char *text) {
  char quote = *text == '"' || *text == '\'' ? *text++ : '\0';
  char *end = quote != '\0' ? strchr(text, quote) : text;
  if (quote != '\0' ? end == NULL || !is_blank_or_comment(end + 1) : is_blank_or_comment(text)) {
    return (struct value){"", quote, ""};
  }
  while (quote == '\0' && *end != '\0' && !(is_blank(*end) && is_blank_or_comment(end))) {
    end++;
  }
  const char *comment = join(end, "");
  *end = '\0';
  return (struct value){text, quote, comment};
}

static bool is_printable_ascii(const char *text) {
  while (*text >= ' ' && *text <= '~') {
    text++;
  }
  return *text == '\0';
}

/* Returns NULL for a path that is in doubt. */
static const char *path_of(struct value value, const char *directory) {
  static const char *const homes[] = {"~", "$HOME", "${HOME}", NULL};
  const char *text = value.text;
  size_t first = strcspn(text, "/");
  bool is_in_home = is_among(text, first, homes);
  const char *rest = is_in_home ? text + first : text;
  const char *path = is_in_home   ? join(home(), rest)
                     : first == 0 ? join(text, "")
                                  : join(join(directory, "/"), text);
  bool is_unexpanded = value.quote != '\'' && (rest[0] == '~' || strpbrk(rest, "$`") != NULL);
  bool is_stray = strchr("=>", text[0]) != NULL || strpbrk(text, "\\\t") != NULL ||
                  strchr("\"';,", text[strlen(text) - 1]) != NULL;
  bool is_ambiguous = value.comment[0] != '\0' && access(join(path, value.comment), F_OK) == 0;
  /* Only loam knows which characters are invisible. A path that leads somewhere has none. */
  bool is_unjudged = !is_printable_ascii(text) && access(path, F_OK) != 0;
  return is_unexpanded || is_unjudged || (value.quote == '\0' && (is_stray || is_ambiguous)) ? NULL
                                                                                             : path;
}

/* Returns false if the line needs loam, as one that names a server does. */
static bool take_setting(char *line, const char *directory, struct place *place) {
  static const char *const paths[] = {"store", "token-file", "ca-file", NULL};
  char *equals = strchr(line, '=');
  if (equals == NULL) {
    return false;
  }
  *equals = '\0';
  const char *name = canonical(strip(line));
  struct value value = parse_value(strip(equals + 1));
  if (value.text[0] == '\0' || !is_among(name, strlen(name), paths)) {
    return value.text[0] != '\0' && strcmp(name, "token") == 0 && is_printable_ascii(value.text);
  }
  const char *path = path_of(value, directory);
  place->store = strcmp(name, "store") == 0 ? path : place->store;
  return path != NULL;
}

struct place read_configuration(const char *directory) {
  FILE *file = fopen(join(directory, "/config"), "r");
  if (file == NULL) {
    return (struct place){.needs_loam = errno != ENOENT && errno != ENOTDIR};
  }
  struct place place = {0};
  char *text = NULL;
  size_t capacity = 0;
  for (ssize_t length; (length = getline(&text, &capacity, file)) >= 0;) {
    /* A NUL means UTF-16. */
    place.needs_loam |= strlen(text) != (size_t)length;
    char *rest = NULL;
    char *line = text + (starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (line = strtok_r(line, "\r\n", &rest); line != NULL; line = strtok_r(NULL, "\r\n", &rest)) {
      place.needs_loam |= !is_blank_or_comment(line) && !take_setting(line, directory, &place);
    }
  }
  place.needs_loam |= ferror(file) != 0;
  free(text);
  fclose(file);
  return place;
}
