CFLAGS ?= -O2
PREFIX ?= /usr/local
STRICT = -std=c11 -D_XOPEN_SOURCE=700 -Wall -Wextra -Wpedantic -Wconversion -Wshadow
SOURCES = main.c locate.c config.c caller.c wire.c apocrypha.c io.c
OUT ?= loamc

$(OUT): $(SOURCES) loamc.h
	$(CC) $(STRICT) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(SOURCES)

install: $(OUT)
	install -d $(DESTDIR)$(PREFIX)/bin
	install -m 755 $(OUT) $(DESTDIR)$(PREFIX)/bin/loamc

clean:
	rm -f $(OUT)

.PHONY: install clean
