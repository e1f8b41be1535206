package dev.loam.bench;

import static dev.loam.bench.ResultTable.Target.atLeast;
import static dev.loam.bench.ResultTable.Target.atMost;

import dev.loam.Find;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Where;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Finds and indexes on records of four fields, twice as many as the other suites have keys. SQLite
 * holds the same JSON with the same two indexes.
 */
final class FindSuite {
  private static final Key PKGS = Key.of("pkgs");
  private static final int SECTIONS = 50;
  private static final int SIZES = 1_000_000;
  private static final List<String> PRIORITIES = List.of("required", "optional", "extra");
  private static final String POLICY = "{\"index\": [\"size\", [\"section\", \"size\"]]}";

  private static final String SQLITE_TABLE =
      """
      pragma journal_mode=wal;
      pragma synchronous=full;
      pragma cache_size=-262144;
      create table pkgs (name text primary key, value text) without rowid;
      .mode ascii
      .separator "\\t" "\\n"
      """;
  private static final String SQLITE_INDEXES =
      """
      create index by_size on pkgs (json_extract(value, '$.size'));
      create index by_section on pkgs (json_extract(value, '$.section'), json_extract(value, '$.size'));
      """;

  private final Bench bench;
  private final ResultTable table;
  private final int records;
  private int imports;

  private FindSuite(Bench bench, ResultTable table) {
    this.bench = bench;
    this.table = table;
    this.records = 2 * bench.keys;
  }

  static void run(Bench bench, ResultTable table) throws Exception {
    FindSuite suite = new FindSuite(bench, table);
    suite.importing();
    bench.runIfWanted(Row.FIND_SCAN, suite::scanning);
    bench.runIfWanted(Row.FIND_TOP, suite::topTen);
    if (bench.wantsAnyBetween(Row.FIND_JAVA, Row.INDEXED_WRITES)) {
      suite.fromJava();
    }
  }

  private static String name(int number) {
    return "p" + Integer.toString(100_000_000 + number).substring(1);
  }

  private static String section(SplittableRandom random) {
    return "s" + random.nextInt(SECTIONS);
  }

  /** Returns a record's JSON, with its members in the order in which Loam prints them. */
  private static String record(SplittableRandom random) {
    return ("{\"priority\":\"" + PRIORITIES.get(random.nextInt(PRIORITIES.size())))
        + ("\",\"section\":\"" + section(random))
        + ("\",\"size\":" + random.nextInt(SIZES))
        + (",\"version\":\"" + random.nextInt(10) + "." + random.nextInt(100) + "\"}");
  }

  private String store() {
    return bench.path("store-" + imports).toString();
  }

  private String database() {
    return bench.path("sqlite-" + imports).toString();
  }

  /** The last round's stores serve the other rows. */
  private void importing() throws Exception {
    Path json = bench.path("pkgs.json");
    Path lines = bench.path("pkgs.tsv");
    writeRecords(json, lines);
    Bench.output(Bench.LOAM, "--version"); // A first run makes the class-data archive.
    String rows = ".import '" + lines + "' pkgs\n";
    Bench.Trial loam =
        () -> {
          imports++;
          return Bench.process(loam("--policy", POLICY)).run()
              + Bench.process(loam("--import", json.toString())).run();
        };
    Bench.Trial indexedLast = () -> sqlite(database(), SQLITE_TABLE + rows + SQLITE_INDEXES);
    if (!bench.wants(Row.INDEXED_IMPORT)) {
      Bench.compare(1, loam, indexedLast);
      return;
    }
    double[] millis =
        bench.compare(
            loam,
            () -> sqlite(database() + "-first", SQLITE_TABLE + SQLITE_INDEXES + rows),
            indexedLast);
    for (int i = 1; i <= 2; i++) {
      table.add(
          "Import " + ResultTable.figure(records) + " records with two indexes",
          "/s",
          1000.0 * records / millis[0],
          i == 1 ? "`sqlite3` with the same" : "`sqlite3` adding them afterwards",
          1000.0 * records / millis[i],
          atLeast(2).withFloor(1));
    }
  }

  /** Returns the milliseconds that {@code sqlite3} takes for a script. */
  private double sqlite(String database, String script) throws Exception {
    Path file = Files.writeString(bench.path("script.sql"), script);
    return Bench.process("sqlite3", "-bail", database, ".read '" + file + "'").run();
  }

  private void writeRecords(Path json, Path lines) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    try (Writer object = Files.newBufferedWriter(json);
        Writer rows = Files.newBufferedWriter(lines)) {
      for (int i = 0; i < records; i++) {
        String record = record(random);
        object.write((i == 0 ? "{\"" : ",\n\"") + name(i) + "\":" + record);
        rows.write(name(i) + "\t" + record + "\n");
      }
      object.write("}\n");
    }
  }

  private String[] loam(String... words) {
    List<String> command = new ArrayList<>(List.of(Bench.LOAM, "--store", store(), "pkgs"));
    command.addAll(List.of(words));
    return command.toArray(String[]::new);
  }

  private void scanning() throws Exception {
    String[] loam = loam("--find", "--where", "priority=extra", "--count");
    String[] sqlite = {
      "sqlite3",
      database(),
      "select count(*) from pkgs where json_extract(value, '$.priority') = 'extra'"
    };
    requireSame(Bench.output(loam), Bench.output(sqlite));
    double[] millis = Bench.compare(3 * bench.rounds, Bench.process(loam), Bench.process(sqlite));
    table.add(
        "Records filtered and counted with no index, whole process",
        "/s",
        1000.0 * records / millis[0],
        "`sqlite3`",
        1000.0 * records / millis[1],
        atLeast(2).withFloor(1));
  }

  private void topTen() throws Exception {
    String[] top = loam("--find", "--sort", "size", "--reverse", "--limit", "10");
    String sql =
        "select * from pkgs order by json_extract(value, '$.size') desc, name desc limit 10";
    requireSame(Bench.output(top), Bench.output("sqlite3", "-separator", "\t", database(), sql));
    double[] millis =
        Bench.compare(
            ShellSuite.RUNS * bench.rounds,
            Bench.process(top),
            Bench.process(loam(name(7), "size")));
    table.add(
        "The top ten by an index, whole process",
        "ms",
        millis[0],
        "a plain read",
        millis[1],
        atMost(1.1).withFloor(1.3));
  }

  private void fromJava() throws Exception {
    try (Store store = Loam.open(Path.of(store()));
        Connection sqlite = DriverManager.getConnection("jdbc:sqlite:" + database());
        Statement settings = sqlite.createStatement()) {
      settings.execute("pragma synchronous=full");
      settings.execute("pragma cache_size=-262144");
      bench.runIfWanted(Row.FIND_JAVA, () -> finding(store, sqlite));
      bench.runIfWanted(Row.INDEXED_WRITES, () -> writing(store, sqlite));
    }
  }

  private void finding(Store store, Connection sqlite) throws Exception {
    try (PreparedStatement select =
        sqlite.prepareStatement(
            """
            select name, value from pkgs
            where json_extract(value, '$.section') = ? and json_extract(value, '$.size') >= ?
            order by json_extract(value, '$.size'), name limit 20\
            """)) {
      requireSame(find(store, new SplittableRandom(2)), select(select, new SplittableRandom(2)));
      double[] rates =
          bench.compare(
              () -> bench.rate(1, random -> find(store, random)),
              () -> bench.rate(1, random -> select(select, random)));
      table.add(
          "An indexed find of 20 records from Java",
          "/s",
          rates[0],
          "SQLite by JDBC",
          rates[1],
          atLeast(5).withFloor(2));
    }
  }

  private static List<String> find(Store store, SplittableRandom random) {
    Where section = Where.equal("section", section(random));
    Where size = Where.atLeast("size", random.nextInt(SIZES / 2));
    return store.find(Find.in(PKGS).where(section, size).sort("size").limit(20)).names();
  }

  /** SQLite gives each value as text, and is spared the parsing that Loam's values have had. */
  private static List<String> select(PreparedStatement select, SplittableRandom random)
      throws SQLException {
    select.setString(1, section(random));
    select.setInt(2, random.nextInt(SIZES / 2));
    List<String> names = new ArrayList<>();
    try (ResultSet rows = select.executeQuery()) {
      while (rows.next() && rows.getString(2) != null) {
        names.add(rows.getString(1));
      }
    }
    return names;
  }

  private void writing(Store store, Connection sqlite) throws Exception {
    try (PreparedStatement update =
        sqlite.prepareStatement("update pkgs set value = ? where name = ?")) {
      Bench.Step put =
          random ->
              store.put(PKGS.child(name(random.nextInt(records))), Value.parse(record(random)));
      Bench.Step set = random -> set(update, name(random.nextInt(records)), record(random));
      double[] rates = bench.compare(() -> bench.rate(50, put), () -> bench.rate(50, set));
      table.add(
          "Durable writes with two indexes, 50 threads",
          "/s",
          rates[0],
          "SQLite by JDBC",
          rates[1],
          atLeast(5).withFloor(2));
    }
  }

  /** SQLite has one writer at a time, and a monitor is its quickest way to take turns. */
  private synchronized void set(PreparedStatement update, String name, String record)
      throws SQLException {
    update.setString(1, record);
    update.setString(2, name);
    requireSame(update.executeUpdate(), 1);
  }

  private static void requireSame(Object one, Object other) {
    if (!one.equals(other)) {
      throw new IllegalStateException("the answers differ: " + one + " and " + other);
    }
  }
}
