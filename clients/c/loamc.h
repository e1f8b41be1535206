/* loamc: sends a command line to a running server, which parses and answers it as loam would. */
#ifndef LOAMC_H
#define LOAMC_H

#include <stdbool.h>
#include <stddef.h>

/* The statuses that loamc itself exits with. All others come from the server. */
enum { DONE = 0, BAD_INPUT = 2, IN_DOUBT = 123, FAILED = 125 };

/* Bytes that grow. The process is short-lived, so they are never freed. */
struct buffer {
  unsigned char *bytes;
  size_t size;
  size_t capacity;
};

/* Where the store is, as far as one source of settings says. */
struct place {
  const char *store;
  bool needs_loam;
};

/* What a command that loam ran for this process would find, apart from the environment. */
struct caller {
  /* The working directory, or NULL if it is gone. */
  const char *directory;
  /* The same, as PWD names it. */
  const char *named_directory;
  bool has_piped_input;
};

/* io.c */

/* Says one line on standard error, and exits. */
_Noreturn void fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Makes room for more bytes, and returns where they go. */
unsigned char *reserve(struct buffer *buffer, size_t count);
void append(struct buffer *buffer, const void *bytes, size_t count);
/* Returns the two strings joined. */
char *join(const char *first, const char *second);
/* Bounds every wait on a socket, so that a frozen server cannot hang a script. */
void limit_silence(int socket);
/* These return false, with errno set, if not all bytes could be passed. */
bool write_all(int file, const void *bytes, size_t count);
bool read_all(int file, void *bytes, size_t count);
/* Writes to standard output, and exits if that fails. */
void print(const void *bytes, size_t count);
/* Exits, after a request was sent and the connection failed with errno. */
_Noreturn void fail_unanswered(void);

/* locate.c */

/* Returns the store that loam would use, or NULL if only loam can tell or reach it. */
const char *locate_store(char **words);
/* Returns the user's home directory, and exits if there is none. */
const char *home(void);
/* Returns whether the first characters of a word are an entry of a list that ends with NULL. */
bool is_among(const char *word, size_t length, const char *const *list);

/* config.c */

/* Reads the file config in a directory. */
struct place read_configuration(const char *directory);

/* caller.c */

struct caller describe_caller(void);

/* wire.c */

/* Runs the words on the store's server and exits. If it has done nothing, it returns why not. */
const char *run_on_socket(const char *store, char **words);

/* apocrypha.c */

_Noreturn void run_on_listener(const char *address, char **words);

#endif
