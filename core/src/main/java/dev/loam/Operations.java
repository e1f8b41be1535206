package dev.loam;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reading and writing the tree. On a {@link Store} each call is one commit, on stable storage when
 * it returns. In a {@link Transaction} the calls add up to one commit.
 *
 * <p>Beneath a list, a name that is an integer names an item, and a negative one counts from the
 * end: {@code Key.of("log", "-1", "text")}. Past the end there is nothing to read or delete, and a
 * write is refused.
 *
 * <p>A refusal is a {@link LoamException}, and changes nothing.
 */
public interface Operations {
  /**
   * Returns the value, or empty if the key is missing. The read restarts the {@linkplain
   * Lifetime#idle idle} lifetimes of the node and its ancestors.
   */
  Optional<Value> get(Key key);

  /** Returns the value, or throws a {@link LoamException} of the kind {@code MISSING}. */
  Value fetch(Key key);

  /** Returns the value, or the fallback if there is none. */
  Value fetch(Key key, Value fallback);

  /** Returns the exact value with its version and other metadata. */
  Optional<Entry> entry(Key key);

  /** Returns the node's metadata, without restarting any idle lifetime. */
  Optional<Stat> stat(Key key);

  /** Returns whether the key holds a value, without restarting any idle lifetime. */
  boolean contains(Key key);

  /** Returns the top-level names, in order. */
  List<String> keys();

  /** Returns the names of an object's members, in order; none if the key is missing. */
  List<String> keys(Key key);

  /**
   * Returns up to {@code limit} names that follow {@code after}, starting at the first name if
   * {@code after} is null.
   */
  List<String> keys(Key key, @Nullable String after, int limit);

  /**
   * Selects among an object's members or a list's items, from one snapshot, by any index that fits.
   * It renews nothing, and a missing key has no matches. A transaction that finds ahead of its own
   * writes to the key conflicts only with writes that change which members match, or those members.
   */
  FindResult find(Find find);

  /** Returns the number of members that a {@link #find} would give. */
  long count(Find find);

  /** Returns a line that starts with "index" or "scan", and says how a find reaches its matches. */
  String explain(Find find);

  /** Deletes the members that a {@link #find} would give, and returns their number. */
  long deleteAll(Find find);

  /**
   * Stores a value, creating missing parents. The node gets the lifetime that its parent's {@link
   * Policy} gives, and otherwise never expires. In a transaction that reads the key or an ancestor,
   * the node keeps its deadlines, as with {@link #putIfRevision(Key, long, Value)}.
   *
   * @return the revision of the commit, which inside a transaction is provisional
   */
  long put(Key key, Value value);

  /** Stores a value with the given lifetime, and returns the revision of the commit. */
  long put(Key key, Value value, Lifetime lifetime);

  /**
   * Stores a reference, which {@link #query} and the shell follow, and returns the revision of the
   * commit. No other write here makes one, whatever its strings start with. A write on condition of
   * a revision, or in a transaction that has read the key, keeps those that it leaves as they are.
   *
   * @param target a key that the caller may read. Its names are not empty and do not start with
   *     {@code !}, and only a lone name may hold a space.
   */
  long putReference(Key key, Key target);

  /** Stores a reference with the given lifetime, and returns the revision of the commit. */
  long putReference(Key key, Key target, Lifetime lifetime);

  /** Stores a value if the key is missing, and returns whether it was stored. */
  boolean putIfAbsent(Key key, Value value);

  /**
   * Stores a value with the given lifetime if the key is missing, and returns whether it was
   * stored.
   */
  boolean putIfAbsent(Key key, Value value, Lifetime lifetime);

  /**
   * Stores a value if the node is still at that revision, and returns whether it was stored.
   * Revision 0 stands for a missing key. Unless a policy gives a lifetime, the node and its members
   * keep the deadlines that they had.
   */
  boolean putIfRevision(Key key, long revision, Value value);

  /** Stores a value with the given lifetime if the node is still at that revision. */
  boolean putIfRevision(Key key, long revision, Value value, Lifetime lifetime);

  /** Applies a JSON Merge Patch (RFC 7396), and returns the revision of the commit. */
  long merge(Key key, Value patch);

  /**
   * Applies a JSON Merge Patch. The lifetime is used only if the patch creates or replaces the
   * node.
   */
  long merge(Key key, Value patch, Lifetime lifetime);

  /** Deletes a node with all beneath it, and returns whether there was one. */
  boolean delete(Key key);

  /**
   * Adds items at the end of a list, and returns the revision. A missing key becomes a list, and a
   * scalar becomes a list's first item.
   */
  long append(Key key, Value... items);

  /** Adds items at the end of a list. The lifetime is used only if this call creates the list. */
  long append(Key key, Lifetime lifetime, Value... items);

  /** Adds items, in their order, at the front of a list, and returns the revision. */
  long prepend(Key key, Value... items);

  /** Adds items at the front of a list. The lifetime is used only if this call creates the list. */
  long prepend(Key key, Lifetime lifetime, Value... items);

  /** Removes and returns the last item of a list. The list stays, even if it is then empty. */
  Optional<Value> pop(Key key);

  /** Removes and returns the first item of a list. The list stays, even if it is then empty. */
  Optional<Value> shift(Key key);

  /** Removes the first equal item from a list, and returns whether there was one. */
  boolean remove(Key key, Value item);

  /**
   * Returns a list's items from one index up to, but without, another; none if the key is missing.
   * A negative index counts from the end, and one that is past an end stands for that end.
   */
  List<Value> slice(Key key, long from, long to);

  /** Returns a list's items from an index on, so that -10 gives the last ten. */
  default List<Value> slice(Key key, long from) {
    return slice(key, from, Long.MAX_VALUE);
  }

  /** Keeps only the last {@code count} items of a list, and returns how many it has dropped. */
  long trim(Key key, long count);

  /** Moves a node to a key that is missing. See {@link #move(Key, Key, IfExists)}. */
  default long move(Key from, Key to) {
    return move(from, to, IfExists.REFUSE);
  }

  /**
   * Moves a node with all beneath it, and returns the revision. Its deadlines stay, inherited ones
   * too. It costs the same at any size, unless a policy applies at the target.
   *
   * @throws LoamException of the kind {@code MISSING} if there is no such node, and {@code INVALID}
   *     if the target lies inside it
   */
  long move(Key from, Key to, IfExists ifExists);

  /** Copies a node to a key that is missing. See {@link #copy(Key, Key, IfExists)}. */
  default long copy(Key from, Key to) {
    return copy(from, to, IfExists.REFUSE);
  }

  /** Copies a node with all beneath it and with its deadlines, by the rules of a move. */
  long copy(Key from, Key to, IfExists ifExists);

  /**
   * Adds to an integer, or to text that spells one, and returns the sum. A missing key counts as 0.
   */
  Value increment(Key key, long amount);

  /**
   * Adds to an integer. The lifetime is used only if this call creates the node, which suits a
   * counter of requests per minute.
   */
  Value increment(Key key, long amount, Lifetime lifetime);

  /** Gives a node another lifetime, counted from now, and returns whether there is such a node. */
  boolean expire(Key key, Lifetime lifetime);

  /** Returns the key's policy, which is {@link Policy#NONE} unless one was set. */
  Policy policy(Key key);

  /** Sets the key's policy, and returns the one that it had. */
  Policy policy(Key key, Policy policy);

  /** Runs a query of the shell's language, and returns the text that {@code loam} would print. */
  String query(String... words);
}
