package dev.loam.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Loam;
import dev.loam.Store;
import dev.loam.Value;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** An embedded store with the dataset's keys. Every write is synced before it returns. */
interface Contender extends AutoCloseable {
  @Override
  void close() throws SQLException;

  @Nullable String get(int number) throws Exception;

  /** Writes new values for the keys, and returns once all are durable. */
  void put(int... numbers) throws Exception;

  /** Loam with its default settings. */
  record OfLoam(Store store) implements Contender {
    /** Opens a store's directory, or a server's URL. */
    static OfLoam at(String place) {
      return new OfLoam(
          place.startsWith("http://")
              ? Loam.connect(URI.create(place), null)
              : Loam.open(Path.of(place)));
    }

    @Override
    public String get(int number) {
      return store.fetch(Dataset.key(number)).asString();
    }

    @Override
    public void put(int... numbers) {
      if (numbers.length == 1) {
        store.put(Dataset.key(numbers[0]), Value.of(Dataset.text(numbers[0])));
      } else {
        Dataset.writeAll(
            numbers.length,
            i -> store.putAsync(Dataset.key(numbers[i]), Value.of(Dataset.text(numbers[i]))));
      }
    }

    @Override
    public void close() {
      store.close();
    }
  }

  /**
   * WAL mode, synchronous=FULL, and a cache that holds everything. Threads share one connection.
   */
  final class OfSqlite implements Contender {
    private final Connection connection;
    private final PreparedStatement select;
    private final PreparedStatement upsert;

    OfSqlite(Path file) throws SQLException {
      connection = DriverManager.getConnection("jdbc:sqlite:" + file);
      try (Statement statement = connection.createStatement()) {
        statement.execute("pragma journal_mode=wal");
        statement.execute("pragma synchronous=full");
        statement.execute("pragma cache_size=-262144");
        statement.execute("create table kv (k text primary key, v text) without rowid");
      }
      select = connection.prepareStatement("select v from kv where k = ?");
      upsert =
          connection.prepareStatement(
              "insert into kv values (?, ?) on conflict (k) do update set v = excluded.v");
    }

    @Override
    public synchronized @Nullable String get(int number) throws SQLException {
      select.setString(1, Dataset.flatKey(number));
      try (ResultSet row = select.executeQuery()) {
        return row.next() ? row.getString(1) : null;
      }
    }

    @Override
    public synchronized void put(int... numbers) throws SQLException {
      connection.setAutoCommit(numbers.length == 1);
      for (int number : numbers) {
        upsert.setString(1, Dataset.flatKey(number));
        upsert.setString(2, Dataset.text(number));
        upsert.executeUpdate();
      }
      connection.setAutoCommit(true);
    }

    @Override
    public void close() throws SQLException {
      connection.close();
    }
  }

  /** Synced writes, Bloom filters, and a cache that holds everything. */
  final class OfRocksDb implements Contender {
    private final RocksDB database;
    private final WriteOptions synced;

    OfRocksDb(Path directory) throws RocksDBException {
      RocksDB.loadLibrary();
      BlockBasedTableConfig tables =
          new BlockBasedTableConfig()
              .setBlockCache(new LRUCache(256 << 20))
              .setFilterPolicy(new BloomFilter(10));
      database =
          RocksDB.open(
              new Options().setCreateIfMissing(true).setTableFormatConfig(tables),
              directory.toString());
      synced = new WriteOptions().setSync(true);
    }

    @Override
    public @Nullable String get(int number) throws RocksDBException {
      byte[] value = database.get(Dataset.flatKey(number).getBytes(UTF_8));
      return value == null ? null : new String(value, UTF_8);
    }

    @Override
    public void put(int... numbers) throws RocksDBException {
      try (WriteBatch batch = new WriteBatch()) {
        for (int number : numbers) {
          batch.put(Dataset.flatKey(number).getBytes(UTF_8), Dataset.text(number).getBytes(UTF_8));
        }
        database.write(synced, batch);
      }
    }

    @Override
    public void close() {
      database.close();
    }
  }
}
