/* The frames of the store's Unix socket. dev.loam.internal.remote.Wire describes them. */
#include "loamc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { VERSION = 1, LENGTH_BYTES = 4, MAX_ANSWER_BYTES = 4 << 20, MAX_INPUT_BYTES = 32 << 20 };
/* The id of every request, which tells the server that it may answer WANT_CALLER. */
enum { DESCRIBES_CALLER = 1 };
enum request { WORDS, WORDS_AND_INPUT, WORDS_AND_CALLER = 14 };
enum answer {
  HELLO,
  BEAT,
  CHUNK,
  EXIT,
  WANT_INPUT,
  WANT_SHELL,
  BYE,
  RESULT,
  FAILURE,
  EVENT,
  WANT_CALLER
};

extern char **environ;

/* What is left to read of one frame. */
struct frame {
  const unsigned char *at;
  const unsigned char *end;
};

static _Noreturn void fail_protocol(void) {
  fail(FAILED, "the server speaks another version of the protocol; build loamc from its release");
}

static unsigned take_byte(struct frame *frame) {
  if (frame->at == frame->end) {
    fail_protocol();
  }
  return *frame->at++;
}

/* Reads a number that counts bytes of the frame, as every number that loamc is sent does. */
static size_t take_count(struct frame *frame) {
  uint64_t count = 0;
  for (unsigned shift = 0, byte = 0x80; byte >= 0x80 && shift < 64; shift += 7) {
    byte = take_byte(frame);
    count |= (uint64_t)(byte & 0x7F) << shift;
  }
  if (count > (uint64_t)(frame->end - frame->at)) {
    fail_protocol();
  }
  return (size_t)count;
}

static _Noreturn void fail_with_text(int status, const char *prefix, struct frame *frame) {
  int length = (int)take_count(frame);
  fail(status, "%s%.*s", prefix, length, (const char *)frame->at);
}

/* Reads a frame up to its body, and returns its type, or -1 if the connection has failed. */
static int receive(int server, struct frame *frame) {
  static struct buffer content;
  unsigned char head[LENGTH_BYTES];
  if (!read_all(server, head, sizeof head)) {
    return -1;
  }
  size_t length = 0;
  for (unsigned i = 0; i < LENGTH_BYTES; i++) {
    length |= (size_t)head[i] << (8 * i);
  }
  if (length > MAX_ANSWER_BYTES) {
    fail_protocol();
  }
  if (!read_all(server, reserve(&content, length), length)) {
    return -1;
  }
  *frame = (struct frame){content.bytes, content.bytes + length};
  int type = (int)take_byte(frame);
  take_byte(frame); /* The id, which takes one byte. */
  return type;
}

static void put_number(struct buffer *out, size_t number) {
  do {
    unsigned char byte = (unsigned char)(number > 0x7F ? number | 0x80 : number);
    append(out, &byte, 1);
    number >>= 7;
  } while (number > 0);
}

static void put_bytes(struct buffer *out, const void *bytes, size_t count) {
  put_number(out, count);
  append(out, bytes, count);
}

/* Stops reading just past the limit, which is enough for the server to name the limit. */
static void put_input(struct buffer *out) {
  enum { BLOCK_BYTES = 64 << 10 };
  struct buffer input = {0};
  for (ssize_t count = 1; count != 0 && input.size <= MAX_INPUT_BYTES;) {
    count = read(STDIN_FILENO, reserve(&input, BLOCK_BYTES), BLOCK_BYTES);
    if (count < 0 && errno != EINTR) {
      fail(FAILED, "cannot read standard input: %s", strerror(errno));
    }
    input.size += count < 0 ? 0 : (size_t)count;
  }
  put_bytes(out, input.bytes, input.size);
  free(input.bytes);
}

static void put_text(struct buffer *out, const char *text) {
  put_bytes(out, text == NULL ? "" : text, text == NULL ? 0 : strlen(text));
}

static void put_texts(struct buffer *out, char **texts) {
  size_t count = 0;
  while (texts[count] != NULL) {
    count++;
  }
  put_number(out, count);
  for (size_t i = 0; i < count; i++) {
    put_text(out, texts[i]);
  }
}

static void put_caller(struct buffer *out) {
  struct caller caller = describe_caller();
  put_texts(out, environ);
  put_text(out, caller.directory);
  put_text(out, caller.named_directory);
  put_number(out, caller.has_piped_input);
}

static void send_words(int server, enum request type, char **words) {
  struct buffer out = {0};
  unsigned char head[LENGTH_BYTES + 2] = {[LENGTH_BYTES] = (unsigned char)type, DESCRIBES_CALLER};
  append(&out, head, sizeof head);
  put_texts(&out, words);
  if (type == WORDS_AND_INPUT) {
    put_input(&out);
  } else if (type == WORDS_AND_CALLER) {
    put_caller(&out);
  }
  for (unsigned i = 0; i < LENGTH_BYTES; i++) {
    out.bytes[i] = (unsigned char)((out.size - LENGTH_BYTES) >> (8 * i));
  }
  if (!write_all(server, out.bytes, out.size)) {
    fail(FAILED, "cannot send to the server: %s; nothing was changed", strerror(errno));
  }
  free(out.bytes);
}

static bool connect_to(int server, const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strcpy(address.sun_path, path);
  return connect(server, (const struct sockaddr *)&address, sizeof address) == 0;
}

/* An address holds about 100 bytes, so a longer path is reached from inside the store. */
static bool connect_in(int server, const char *store) {
  const char *path = join(store, "/socket");
  if (strlen(path) < sizeof((struct sockaddr_un){0}).sun_path) {
    return connect_to(server, path);
  }
  int back = open(".", O_RDONLY | O_CLOEXEC);
  if (back < 0 || chdir(store) != 0) {
    return false;
  }
  bool is_connected = connect_to(server, "socket");
  if (fchdir(back) != 0) {
    fail(FAILED, "cannot return to the working directory: %s", strerror(errno));
  }
  return is_connected;
}

/* Returns -1 if no server greets us. */
static int open_socket(const char *store) {
  struct stat directory;
  if (stat(store, &directory) == 0 && directory.st_uid != geteuid()) {
    fail(FAILED, "the store at %s belongs to another user; run as that user", store);
  }
  int server = socket(AF_UNIX, SOCK_STREAM, 0);
  if (server < 0) {
    fail(FAILED, "cannot open a socket: %s", strerror(errno));
  }
  limit_silence(server);
  /* Waiting for the greeting keeps a write out of a server that is frozen or stopping. */
  struct frame hello;
  int type = connect_in(server, store) ? receive(server, &hello) : -1;
  if (type < 0) {
    close(server);
    return -1;
  }
  if (type != HELLO || take_byte(&hello) != VERSION) {
    fail_protocol();
  }
  return server;
}

static _Noreturn void conclude(struct frame *frame) {
  int status = (int)take_byte(frame);
  /* The answer of --exists is a status with an empty message, whose length takes one byte. */
  if (status != DONE && frame->end - frame->at > 1) {
    fail_with_text(status, "", frame);
  }
  exit(status);
}

const char *run_on_socket(const char *store, char **words) {
  int server = open_socket(store);
  if (server < 0) {
    return join("without a server, the store at ", store);
  }
  send_words(server, WORDS, words);
  for (struct frame frame;;) {
    switch (receive(server, &frame)) {
    case BEAT:
      break;
    case CHUNK: {
      size_t count = take_count(&frame);
      print(frame.at, count);
      break;
    }
    case WANT_INPUT:
      send_words(server, WORDS_AND_INPUT, words);
      break;
    case WANT_CALLER:
      send_words(server, WORDS_AND_CALLER, words);
      break;
    case WANT_SHELL:
      close(server);
      return "this operator";
    case EXIT:
      conclude(&frame);
    case BYE:
      fail_with_text(FAILED, "nothing was changed, because the server hung up: ", &frame);
    case FAILURE:
      take_byte(&frame); /* The kind. Only a frame that cannot be read is refused this way. */
      fail_with_text(BAD_INPUT, "", &frame);
    case -1:
      fail_unanswered();
    default:
      fail_protocol();
    }
  }
}
