/* Picks where the words go: to the store's socket, to an Apocrypha listener, or to loam. */
#include "loamc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char HELP[] =
    "Usage: loamc [OPTION...] NAME... [OPERATOR [WORD...]]\n"
    "       loamc --tcp HOST:PORT WORD...\n"
    "\n"
    "Runs a query of loam through the store's running server, without starting a JVM.\n"
    "The words, output and exit statuses are loam's: see loam --help. The server also\n"
    "answers a cache hit and a skipped step. What it cannot do, such as --watch or running\n"
    "a command, goes to loam, and so does everything while no server runs.\n"
    "With --tcp it speaks to an Apocrypha listener.\n";

/* A socket must not take the place of a closed stream, or output would be sent to the server. */
static void occupy_closed_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
    int useless = stream == STDIN_FILENO ? O_WRONLY : O_RDONLY;
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", useless) != stream) {
      fail(FAILED, "cannot open /dev/null: %s", strerror(errno));
    }
  }
}

/* The loam that was installed with this program suits it better than any other on the PATH. */
static void become_loam(char **arguments) {
  static char loam[] = "loam";
  char *own_path = realpath("/proc/self/exe", NULL);
  arguments[0] = loam;
  if (own_path != NULL) {
    *strrchr(own_path, '/') = '\0';
    execv(join(own_path, "/loam"), arguments);
  }
  execvp(loam, arguments);
}

int main(int count, char **arguments) {
  char **words = arguments + 1;
  const char *first = count > 1 ? words[0] : "";
  void (*callers_handler)(int) = signal(SIGPIPE, SIG_IGN);
  occupy_closed_streams();
  if (count == 2 && (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)) {
    print(HELP, sizeof HELP - 1);
    return DONE;
  }
  if (strncmp(first, "--tcp=", strlen("--tcp=")) == 0) {
    run_on_listener(first + strlen("--tcp="), words + 1);
  }
  if (strcmp(first, "--tcp") == 0) {
    run_on_listener(count > 2 ? words[1] : "", words + (count > 2 ? 2 : 1));
  }
  const char *store = strcmp(first, "--version") == 0 ? NULL : locate_store(words);
  const char *cause =
      store == NULL ? "a server's URL or this configuration" : run_on_socket(store, words);
  signal(SIGPIPE, callers_handler);
  become_loam(arguments);
  fail(BAD_INPUT, "%s needs loam itself, which cannot be run (%s); put it on the PATH", cause,
       strerror(errno));
}
