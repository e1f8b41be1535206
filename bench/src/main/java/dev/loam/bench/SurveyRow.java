package dev.loam.bench;

/** The operations of the {@link Survey}. */
enum SurveyRow {
  GET("Get in one wide object"),
  SET("Set there"),
  SKEWED("Skewed keys, one write in ten"),
  GET_DEEP("Get 50 deep"),
  SET_DEEP("Set 50 deep"),
  APPEND("Append to a long list"),
  POP("Pop from it, or append"),
  REFERENCE("Follow a reference"),
  KEYS("Keys of 1,000 members"),
  SEARCH("Search 1,000 members"),
  PRINT("Print 1,000 members"),
  GET_LARGE("Get 1 MB"),
  SET_LARGE("Set 1 MB"),
  SET_TTL("Set with a lifetime"),
  EXPIRE("Change a deadline"),
  ITEM("Get an item of the long list"),
  FIND_SCAN("Find among 1,000 members"),
  FIND_LAST("Find the last ten of the wide object"),
  FIND_TOP("Find the top ten by an index"),
  SET_INDEXED("Set an indexed field"),
  HISTORY("The last ten changes in the wide object"),
  AT("Get a key as it was 50 changes ago"),
  UNDO("Delete the wide object, and undo that"),
  MOVE("Move the long list, and move it back"),
  COPY("Copy 1,000 members"),
  TRANSACTION("Transaction: read, write"),
  WATCH("Write, and see it in a watch"),
  PUBLISH("Publish"),
  LISTEN("Publish, and receive it"),
  LOCK("Take a lock and free it"),
  ONCE("`once`, run"),
  EVERY("`every`, skipped"),
  SCHEDULE("`schedule`, skipped"),
  STATUS("The status of one step"),
  CACHE("`cache`, hit"),
  CLAIM("Append, and `claim` it"),
  IMPORT("Import 10,000 members"),
  EXPORT("Export everything"),
  BACKUP("Back up everything");

  final String heading;

  SurveyRow(String heading) {
    this.heading = heading;
  }

  /** Returns whether one call takes so long that it warms itself. */
  boolean isBulk() {
    return this == EXPORT || this == BACKUP;
  }
}
