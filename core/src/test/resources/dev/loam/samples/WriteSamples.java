import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.*;
import dev.loam.backend.Backend;
import dev.loam.client.BackedStore;
import dev.loam.cluster.Node;
import dev.loam.cluster.NodeOptions;
import dev.loam.cluster.NodeOptions.FirstStart;
import dev.loam.cluster.raft.Peer;
import dev.loam.cluster.records.*;
import dev.loam.command.*;
import dev.loam.command.Composites.Batch;
import dev.loam.entity.*;
import dev.loam.fuzz.EveryCommand;
import dev.loam.lease.*;
import dev.loam.machine.Access;
import dev.loam.machine.Command;
import dev.loam.machine.Editor;
import dev.loam.query.Query;
import dev.loam.retry.*;
import dev.loam.token.*;
import dev.loam.topic.TopicCommands;
import java.io.OutputStream;
import java.lang.reflect.*;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.stream.Stream;

/** Writes one sample, records what it holds, and kills itself. It runs only on 0.1.0. */
public class WriteSamples {
  static final Duration MINUTE = Duration.ofMinutes(1);
  static final Duration HOUR = Duration.ofHours(1);
  static final Duration DAY = Duration.ofDays(1);
  static final Lifetime TTL = Lifetime.ttl(DAY);
  static final Lifetime IDLE = Lifetime.idle(DAY);
  static final Value ONE = Value.of(1);
  static final Key HUMUS = Key.of("humus");
  static final Key SCALARIS = Key.of("scalaris");

  static volatile Instant now = Instant.parse("2025-06-01T12:00:00Z");

  /** The keeper's thread gets no time, so nothing is swept or flushed unless this class asks. */
  static final InstantSource CLOCK =
      () -> {
        if (Thread.currentThread().getName().equals("loam-keeper")) {
          throw LoamException.invalid("the keeper stays idle");
        }
        return now;
      };

  static final Settings SETTINGS = new Settings(Duration.ofDays(1000), CLOCK);
  static final Map<String, Value> receipts = new TreeMap<>();
  static final Map<String, Value> notes = new TreeMap<>();
  static Store store;
  static String part;

  public static void main(String[] args) throws Exception {
    Path directory = Path.of(args[1], "store");
    Store plain =
        switch (args[0]) {
          case "embedded" -> embedded(directory);
          case "node" -> node(directory);
          case "compacting" -> compactingNode(directory);
          default -> throw new IllegalArgumentException(args[0]);
        };
    record(plain, Path.of(args[1]));
    new ProcessBuilder("kill", "-9", "" + ProcessHandle.current().pid()).start().waitFor();
    Thread.sleep(Long.MAX_VALUE);
  }

  static Store embedded(Path directory) throws Exception {
    try (Store first = Loam.open(directory, SETTINGS)) {
      first.put(Key.of("ballast"), Value.of("too large to merge ".repeat(50_000)));
      beginLayers(first);
      first.backend().compact();
    }
    try (Store second = Loam.open(directory, SETTINGS)) {
      writePart(second, "checkpointed");
      continueLayers(second);
    }
    return writeTail(Loam.open(directory, SETTINGS));
  }

  static Store node(Path directory) throws Exception {
    Peer n1 = peer("n1");
    Node node = start(directory, n1, List.of(n1), FirstStart.BOOTSTRAP);
    Store plain = new BackedStore(node.backend());
    beginLayers(plain);
    joinAndLeave(node, n1, directory, "n2");
    writePart(plain, "checkpointed");
    continueLayers(plain);
    plain.backend().compact();

    joinAndLeave(node, n1, directory, "n3");
    plain.backend().execute(new ClusterCommands.Pad(100));
    writeTail(plain);
    // The node dies during its turn, behind which another has stood and left.
    plain.backend().execute(new TurnQueue.Stand("n1"));
    plain.backend().execute(new TurnQueue.Stand("n3"));
    plain.backend().execute(new TurnQueue.Leave("n3"));
    return plain;
  }

  static Store compactingNode(Path directory) throws Exception {
    try (Store seed = Loam.open(directory, SETTINGS)) {
      beginLayers(seed);
    }
    Peer n1 = peer("n1");
    Node node = start(directory, n1, List.of(n1), FirstStart.BOOTSTRAP);
    Store plain = new BackedStore(node.backend());
    plain.backend().execute(new Roster.Disband());
    continueLayers(plain);
    plain.backend().execute(new ClusterCommands.Compact());
    endLayers(plain);
    return plain;
  }

  static Peer peer(String id) {
    return new Peer(id, "127.0.0.1", Ports.free());
  }

  static Node start(Path directory, Peer self, List<Peer> peers, FirstStart how) {
    notes.putIfAbsent("peers", Value.of(self.toString()));
    Duration timeout = Duration.ofSeconds(4);
    NodeOptions options =
        new NodeOptions(directory, self.id(), peers, how, null, null, timeout, SETTINGS);
    Node node = Node.start(options, Throwable::printStackTrace);
    node.enter("http://" + self.id() + ".invalid", Token.of("token of " + self.id())).join();
    return node;
  }

  static void joinAndLeave(Node leader, Peer n1, Path directory, String id) throws Exception {
    Peer guest = peer(id);
    Node node = start(directory.resolveSibling(id), guest, List.of(n1, guest), FirstStart.JOIN);
    leader.membership().remove(id);
    node.close();
    while (leader.backend().execute(new TokenCommands.Verify(Token.of("token of " + id))) != null) {
      Thread.sleep(500);
    }
  }

  /** These three change the same keys, so that each layer hides something in the one beneath. */
  static void beginLayers(Store plain) {
    plain.put(
        Key.of("layers"),
        json("{'a':1,'b':2,'kept':3,'list':[1,2,3,4,5],'replaced':{'old':1},'twice':{'old':1}}"));
  }

  static void continueLayers(Store plain) {
    plain.put(Key.of("layers", "idle"), ONE, IDLE);
    plain.delete(Key.of("layers", "a"));
    plain.put(Key.of("layers", "replaced"), json("{'new':2}"));
    plain.put(Key.of("layers", "twice"), json("{'new':2}"));
    plain.remove(Key.of("layers", "list"), Value.of(3));
  }

  static void endLayers(Store plain) {
    plain.delete(Key.of("layers", "b"));
    plain.put(Key.of("layers", "twice"), json("{'newer':3}"));
    plain.shift(Key.of("layers", "list"));
    plain.append(Key.of("layers", "list"), Value.of(6));
    pass(MINUTE);
    plain.fetch(Key.of("layers", "idle"));
  }

  static Store writeTail(Store plain) throws Exception {
    writePart(plain, "logged");
    writePart(withReceipts(plain), "receipted");
    store = plain;
    run(new LeaseCommands.Renew(Key.of("checkpointed", "steps", "held"), "holder", ""));
    endLayers(plain);
    // In Raft's log this takes a first, a middle and a last entry.
    Value large = Value.of("large ".repeat(100_000));
    run(Batch.of(put(Key.of("large"), large), new Lists.Remove(Key.of("layers", "list"), large)));
    return plain;
  }

  /** Returns a store that gives each write an idempotency key, so that its result is stored. */
  static Store withReceipts(Store plain) {
    InvocationHandler handler =
        (proxy, method, args) -> {
          if (method.getName().equals("execute")
              && args[0] instanceof Command command
              && command.writes()
              && !command.getClass().getPackageName().equals("dev.loam.retry")) {
            String name = "%03d %s".formatted(receipts.size(), command.getClass().getSimpleName());
            receipts.put(name, Value.NULL);
            return Outcome.open(plain.backend().execute(Keyed.of("http", name, command)));
          }
          return method.invoke(plain.backend(), args);
        };
    Class<?>[] types = {Backend.class};
    return new BackedStore(
        (Backend) Proxy.newProxyInstance(types[0].getClassLoader(), types, handler));
  }

  static void writePart(Store target, String name) throws Exception {
    store = target;
    part = name;
    values();
    operators();
    references();
    apocrypha();
    lifetimes();
    conditionalWrites();
    replacements();
    oddText();
    steps();
    queues();
    claimsOnExpiringLists();
    tokens();
    topics();
    retries();
    humus();
    scalaris();
    everyCommand();
    pass(Duration.ofMinutes(2));
    sweep();
  }

  static void values() {
    store.put(
        key("types"),
        json(
            """
            {'':'', 'bytes':{'$bytes':'AP8='}, 'escaped':{'$$bytes':'AP8='}, 'false':false,
             'huge':123456789012345678901234567890, 'list':[[],{},[1],{'a':null}], 'null':null,
             'object':{}, 'text':'é\\u0000😀', 'true':true, 'zeros':1.10, 'exponent':1234e56}
            """));
    store.put(key("implicit only"), ONE);
    store.put(key("explicit"), json("{'only':1}"));
    store.append(key("list"), Value.of(3), Value.of(4), Value.of(5), Value.of(6));
    store.prepend(key("list"), ONE, Value.of(2));
    store.shift(key("list"));
    store.pop(key("list"));
    store.remove(key("list"), Value.of(4));
    store.increment(key("count"), 41);
    store.increment(key("count"), 1);
    store.put(key("merged"), json("{'a':{'b':1},'c':2}"));
    store.merge(key("merged"), json("{'a':{'b':null},'c':null,'d':{'e':null,'f':3}}"));
    run(new Composites.Bounded(1 << 20, new Composites.Brief(put(key("wrapped"), ONE))));
    refused(
        () ->
            run(
                new Composites.Bounded(
                    1, Batch.of(put(key("unbounded"), ONE), new Reads.Get(key("types"))))));
    refused(() -> store.put(key("count beneath"), ONE));
    refused(() -> store.increment(key("list"), 1));
    refused(() -> store.append(key("types"), ONE));
    // The Speedy KV listener writes this.
    Key kv = Key.of("kv", part);
    run(
        Batch.of(
            new Reads.Exists(kv),
            new Writes.Put(kv, ONE, TTL),
            new Reads.Describe(kv, Reads.Detail.METADATA)));
  }

  static void operators() {
    query("% q one = a");
    query("% q several = a b c d");
    query("% q several + e f");
    query("% q several - b");
    query("% q several --pop");
    query("% q json --set {\"a\":[1,2],\"b\":null}");
    query("% q count --incr");
    query("% q count --incr 41");
    query("% q gone = 1");
    query("% q gone --del");
    query("--ttl 1d % q ttl = 1");
    query("--idle 1d % q idle + 1");
    query("% q one --expire 1d");
    query("--ttl 1h % q never = 1");
    query("% q never --expire never");
    query("% q ruled --policy {\"ttl\":\"1d\"}");
    query("% q ruled member = 1");
    query("--if-absent % q new = 1");
    refused(() -> query("--if-absent % q new = 2"));
    refused(() -> query("-s % q no such = 1"));
    refused(() -> query("% q several - absent"));
    // A read enters Raft's log only as a step of a commit that also writes.
    List<Command> steps = new ArrayList<>();
    for (String read :
        List.of(
            "% q",
            "-c % q @ a",
            "% q --keys",
            "% q --edit",
            "% q one --get",
            "% q one --stat",
            "% q --tree",
            "% q ruled --policy",
            "% q --export",
            "--json % q json",
            "-0 % q several",
            "-t % q one")) {
      steps.add(Query.parse(words(read)));
    }
    steps.add(put(key("q read"), ONE));
    run(new Batch(steps));
  }

  static void references() {
    store.put(key("refs target"), json("{'a':1}"));
    store.put(key("refs other"), json("{'a':1}"));
    store.put(key("refs link"), Value.of("!" + part + " refs target"));
    store.put(key("refs texts"), json("['!', '!!', '!nowhere', '! x', '\\\\!escaped']"));
    query("% refs plain = !important");
    store.append(key("refs both"), Value.of(part + " refs target"), Value.of(part + " refs other"));
    query("% refs link through = 2");
    query("% refs !both spread = 3");
    store.append(key("refs stack"), ONE, Value.of("!" + part + " refs target a"));
    query("% refs stack --pop");
    query("% refs plain " + part + " = 1");
    refused(() -> query("--json % refs link literal = 1"));
  }

  static void apocrypha() {
    for (String line :
        List.of(
            "% one + a",
            "% two + a b",
            "% two - a",
            "% set --set {\"a\":1,\"b\":2}",
            "% set --set {\"c\":3}",
            "% object --set {\"a\":1,\"b\":2}",
            "% object = scalar",
            "% emptied deep --set {\"a\":1,\"b\":2}",
            "% emptied deep --set {}",
            "% popped = a b c",
            "% popped --pop",
            "% deleted --set {\"a\":1,\"b\":2}",
            "% deleted --del")) {
      byte[][] words =
          words(line).stream().map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new);
      run(Query.parseApocrypha(words, Key.of("apocrypha")));
    }
  }

  static void lifetimes() {
    store.put(key("lives ttl"), ONE, TTL);
    store.put(key("lives idle"), ONE, IDLE);
    store.put(key("lives swept"), ONE, Lifetime.ttl(MINUTE));
    store.put(key("lives lengthened"), ONE, Lifetime.ttl(MINUTE));
    store.expire(key("lives lengthened"), TTL);
    store.put(key("lives parent"), json("{'child':1}"), TTL);
    store.put(key("lives renewed"), ONE, Lifetime.idle(Duration.ofSeconds(90)));
    store.policy(key("fading"), Policy.of(Lifetime.idle(HOUR)).withFading());
    store.put(key("fading memory"), Value.of("m".repeat(100)));
    store.policy(key("capped"), Policy.of(TTL).withJitter(0.25).withCapacity(2));
    store.put(key("capped evicted"), ONE, Lifetime.ttl(HOUR));
    store.put(key("capped second"), ONE);
    store.put(key("capped third"), ONE);
    store.put(key("capped sticky"), ONE, Lifetime.sticky());
    store.policy(key("lifted"), Policy.of(TTL));
    store.policy(key("lifted"), Policy.NONE);
    store.put(key("clock stored"), ONE, Lifetime.idle(Duration.ofDays(7)));
    store.put(key("clock inline"), ONE, Lifetime.idle(Duration.ofDays(7)));
    store.put(key("clock edited"), ONE, Lifetime.idle(Duration.ofDays(7)));
    store.put(key("clock fatal"), ONE, Lifetime.idle(HOUR));
    pass(MINUTE);
    renew(key("lives idle"), key("lives renewed"));

    // With the clock half a day back, 0.1.0 brings these deadlines nearer.
    pass(DAY.dividedBy(-2));
    renew(key("clock stored"), key("clock fatal"));
    run(Batch.of(new Reads.Get(key("clock inline")), put(key("clock witness"), ONE)));
    store.increment(key("clock edited"), 1);
    pass(DAY.dividedBy(2));
    sweep();
  }

  /** In 0.1.0 each of these makes a key with a ttl sticky, except for the console's save. */
  static void conditionalWrites() {
    store.putIfRevision(key("if java"), expiring("if java"), Value.of(2));
    expiring("if present");
    store.putIfRevision(key("if present"), -1, Value.of(2));
    store.putIfRevision(key("if missing"), -1, Value.of(2));
    store.putIfRevision(key("if stale"), expiring("if stale") - 1, Value.of(2));
    expiring("if negative");
    store.putIfRevision(key("if negative"), -2, Value.of(2));
    store.putIfAbsent(key("if absent"), ONE);
    store.putIfRevision(key("if idle"), store.put(key("if idle"), ONE, IDLE), Value.of(2));
    query("--if-revision " + expiring("if shell") + " % if shell = 2");
    query("--if-revision " + expiring("if set") + " % if set --set 2");

    // HTTP's If-Match with an ETag and with a star, and /v1/txn as Python's apply sends it.
    Key http = key("if http");
    run(
        Batch.of(
            Reads.Check.that(http, expiring("if http")),
            new Reads.Exists(http),
            put(http, Value.of(2))));
    Key star = key("if star");
    expiring("if star");
    run(
        Batch.of(
            Reads.Check.that(star, Reads.Check.PRESENT),
            new Reads.Exists(star),
            put(star, Value.of(2))));
    Key patch = key("if patch");
    run(
        Batch.of(
            Reads.Check.that(patch, expiring("if patch")),
            new Reads.Exists(patch),
            new Writes.Merge(patch, Value.of(2), null)));
    Key python = key("if python");
    run(
        Batch.of(
            Reads.Check.that(python, expiring("if python")),
            put(python, Value.of(2)),
            new Reads.Revision()));

    expiring("if transaction");
    store.transaction(
        tx -> {
          tx.put(key("if transaction"), Value.of(tx.fetch(key("if transaction")).asLong() + 1));
        });
    expiring("if update");
    store.update(
        tx -> {
          tx.put(key("if update"), Value.of(tx.fetch(key("if update")).asLong() + 1));
        });
    run(Query.revise(key("if console"), Value.of(2), expiring("if console")));
  }

  static void replacements() {
    query("% " + pair("set object") + " --set {\"age\":5}");
    query("% " + pair("set scalar") + " --set 5");
    query("% " + pair("set list") + " --set [1]");
    query("% " + pair("set empty") + " --set {}");
    query("% " + pair("set removed") + " - ann bob");
    query("% " + pair("set expired") + " --expire 1ms");
    query("-r % " + pair("set recursive") + " = 5");
    refused(() -> query("% " + pair("set assigned") + " = 5"));
    refused(() -> query("% " + pair("set deleted") + " --del"));
    refused(() -> query("% " + pair("set popped") + " --pop"));
    store.merge(key(pair("set patched")), ONE);

    // The console's save and --editor are a revise, and --import is a merge.
    Key saved = key(pair("set saved"));
    run(Query.revise(saved, ONE, store.stat(saved).orElseThrow().revision()));
    Key edited = key(pair("set edited"));
    run(Query.revise(edited, json("{'age':5}"), store.stat(edited).orElseThrow().revision()));
    Key same = key(pair("set same"));
    run(Query.revise(same, json("{'ann':1,'bob':2}"), store.stat(same).orElseThrow().revision()));
    run(Query.merge(key(pair("import scalar")), ONE));
    run(Query.merge(key(pair("import object")), json("{'bob':null,'cy':3}")));
    store.append(key("import list"), ONE, Value.of(2));
    run(Query.merge(key("import list"), json("[3]")));

    store.put(key("pruned java a x"), ONE);
    store.delete(key("pruned java a x"));
    store.put(key("pruned shell"), json("{'a':{'x':1}}"));
    query("% pruned shell a x --del");
    store.put(key("pruned expiry a x"), ONE, Lifetime.ttl(MINUTE));
    store.put(key("pruned explicit"), json("{'a':{'x':1}}"));
    store.delete(key("pruned explicit a x"));
  }

  static void oddText() {
    // Java 17 does not know U+1FAE8 and prints it escaped, where Java 25 prints it as it is.
    String face = Character.toString(0x1FAE8);
    query("% text kept --set [[\"" + face + "\"],\"x\"]");
    refused(() -> query("% text kept - ['" + face + "']"));
    query("% text removed --set [[\"" + face + "\"],\"x\"]");
    query("% text removed - ['\\U0001fae8']");
    query("% text popped --set [\"x\",[\"" + face + "\"]]");
    query("% text popped --pop");

    store.put(key("text empty"), json("{'':{'name':'x'},'a':1}"));
    store.put(key("text empty").child("").child("java"), ONE);
    run(Batch.of(new Reads.Get(key("text empty").child("")), put(key("text read"), ONE)));
    store.merge(key("text empty"), json("{'':{'patched':1}}"));
    store.put(key("text link"), Value.of("!" + part + " text empty  name"));
    refused(() -> query("% text link beneath = 1"));
    store.put(key("text names"), json("{'':1}"));
    refused(() -> query("% text !names beneath = 1"));
    store.put(key("text unnamed"), json("{'':1,'a':2}"));
    store.query(part, "text", "unnamed", "-", "");

    // The parser refuses these, so they never become commands.
    refused(() -> query("% text repeated --set {\"a\":\"b\",\"a\":\"c\"}"));
    refused(() -> query("% text empty \\ name"));
    refused(() -> query("% text empty \\ name = y"));
  }

  static void steps() {
    finish(begin(step("steps once", Verb.ONCE), "a"), Ending.DONE, Value.of("result"));
    finish(begin(step("steps failed", Verb.ONCE), "first-run"), Ending.FAILED, null);
    finish(begin(step("steps timed-out", Verb.ONCE), "a"), Ending.TIMED_OUT, null);
    StepRequest careful = new StepRequest(key("steps doubtful"), Verb.ONCE, 0, "", true, 3, null);
    finish(begin(careful, "a"), Ending.INTERRUPTED, null);
    StepRequest brief = new StepRequest(key("steps forgotten"), Verb.ONCE, 0, "", false, 3, TTL);
    finish(begin(brief, "a"), Ending.DONE, null);
    StepRequest daily =
        new StepRequest(key("steps every"), Verb.EVERY, DAY.toMillis(), "", false, 3, null);
    finish(begin(daily, "a"), Ending.DONE, null);

    for (int i = 0; i < (part.equals("logged") ? 300 : 4); i++) {
      // Java's own calls use the variant of the empty text.
      String variant = StepRequest.variantOf(i == 0 ? "" : "input " + i);
      long period = i % 2 == 0 ? DAY.toMillis() : StepRequest.FOREVER;
      StepRequest cache =
          new StepRequest(key("steps cached"), Verb.CACHE, period, variant, false, 3, null);
      Value output = i == 0 ? Value.of("output") : Value.of(("output " + i + "\n").getBytes(UTF_8));
      finish(begin(cache, "a"), Ending.DONE, output);
    }

    // Callers wait for a lock, and the one who came last gets it.
    StepRequest contended = step("steps contended", Verb.LOCK);
    Decision first = begin(contended, "first");
    begin(contended, "second");
    begin(contended, "third");
    finish(first, Ending.DONE, null);
    Decision last = begin(contended, "last");
    begin(contended, "second");
    finish(last, Ending.DONE, null);

    StepRequest held = step("steps held", Verb.LOCK);
    Holder shell = new Holder("holder", "a script", DAY.toMillis(), "another machine", "1", true);
    run(new LeaseCommands.Begin(held, shell, List.of()));
    run(new LeaseCommands.Renew(held.key(), "holder", "2"));
    begin(held, "waiter");
    refused(() -> run(new LeaseCommands.Renew(held.key(), "waiter", "")));

    StepRequest orphaned = step("steps orphaned", Verb.ONCE);
    begin(orphaned, "dead");
    finish(
        Decision.from(run(new LeaseCommands.Begin(orphaned, holder("heir", DAY), List.of("dead")))),
        Ending.DONE,
        null);
    run(
        new LeaseCommands.Begin(
            step("steps lapsed", Verb.ONCE), holder("lapsed-run", MINUTE), List.of()));
  }

  static void queues() {
    StepRequest queue = new StepRequest(key("queues jobs"), Verb.CLAIM, 0, "", false, 2, null);
    store.put(queue.key(), json("['buried']"));
    finish(begin(queue, "a"), Ending.FAILED, null);
    finish(begin(queue, "b"), Ending.FAILED, null);
    store.append(queue.key(), Value.of("done"), Value.of("claimed"), Value.of("returned"));
    finish(begin(queue, "c"), Ending.DONE, null);
    begin(queue, "worker");
    finish(begin(queue, "first-try"), Ending.FAILED, null);
    store.append(queue.key(), Value.of("fresh"));

    StepRequest crowd = step("queues crowd", Verb.CLAIM);
    for (int i = 0; i < 20; i++) {
      store.append(crowd.key(), Value.of(i));
      begin(crowd, "worker-" + i);
    }
    pass(Duration.ofSeconds(5));
    for (int i = 19; i >= 0; i--) {
      run(new LeaseCommands.Renew(crowd.key(), "worker-" + i, ""));
    }
    run(new LeaseCommands.Finish(crowd.key(), "worker-7", Ending.DONE, null, null));
  }

  /** In 0.1.0 each of these items outlives its list, in a sticky one. */
  static void claimsOnExpiringLists() {
    Lifetime brief = Lifetime.ttl(MINUTE);
    Decision failed = claim("failed", brief, 3, DAY);
    Decision released = claim("released", brief, 3, DAY);
    Decision buried = claim("buried", brief, 1, DAY);
    Decision unswept = claim("unswept", Lifetime.ttl(MINUTE.plusSeconds(30)), 3, DAY);
    Decision lapsed = claim("lapsed", brief, 3, MINUTE);
    finish(claim("early", TTL, 1, DAY), Ending.FAILED, null);
    claim("held", TTL, 3, DAY);
    pass(MINUTE);
    sweep();
    pass(MINUTE);
    finish(failed, Ending.FAILED, null);
    finish(released, Ending.INTERRUPTED, null);
    finish(buried, Ending.FAILED, null);
    finish(unswept, Ending.FAILED, null);
    finish(begin(lapsed.lease().request(), "heir"), Ending.FAILED, null);
  }

  static void tokens() {
    Key scope = key("scoped");
    run(new TokenCommands.Create(Token.of(part + " writer"), new Access(scope, false)));
    run(new TokenCommands.Create(Token.of(part + " reader"), new Access(scope, true)));
    run(new TokenCommands.Create(Token.of(part + " revoked"), Access.FULL));
    run(new TokenCommands.Revoke(Token.of(part + " revoked").id()));
    run(new TokenCommands.Authorized(Token.of(part + " writer"), put(scope.child("a"), ONE)));
    run(new Composites.Guarded(new Access(scope, false), put(scope.child("b"), ONE)));
    refused(
        () ->
            run(
                new TokenCommands.Authorized(
                    Token.of(part + " writer"), put(key("outside"), ONE))));
    refused(
        () ->
            run(
                new TokenCommands.Authorized(
                    Token.of(part + " reader"), put(scope.child("c"), ONE))));
    refused(
        () ->
            run(
                new TokenCommands.Authorized(
                    Token.of(part + " revoked"), put(scope.child("d"), ONE))));
    run(
        Batch.of(
            new TokenCommands.ListTokens(scope),
            new TokenCommands.Verify(Token.of(part + " reader")),
            put(scope.child("e"), ONE)));
  }

  /** No courier runs, so nothing is ever sent: the attempts are only recorded. */
  static void topics() throws Exception {
    Key topic = key("news");
    String url = "http://subscriber.invalid/" + part;
    store.subscribe(topic, url);
    store.subscribe(topic, url + "/left");
    run(new TopicCommands.Subscribe(topic, "not a URL", "news"));
    // To 0.1.0 a host with an underscore makes no URL, so nothing is queued for it.
    run(new TopicCommands.Subscribe(topic, "http://under_score.invalid/", "news"));
    store.publish(topic, Value.of("delivered"));
    long revision = store.publish(topic, Value.of("failed once"));
    notes.put(part + " first published", Value.of(revision));
    store.publish(topic, Value.of("large ".repeat(2000)));
    store.publish(topic, json("{'last':true}"));
    store.unsubscribe(topic, url + "/left");
    long id = run(delivery("Claim", url, 1L)).asList().get(0).asLong();
    run(delivery("Hold", url, 1L));
    run(delivery("Settle", url, 1L, id, null));
    run(delivery("Claim", url, 1L));
    run(delivery("Settle", url, 1L, id + 1, "the subscriber answered 500"));
    run(Batch.of(delivery("Waiting"), delivery("Message", id + 1), delivery("Claim", url, 1L)));
    notes.put(part + " next delivery", Value.of(id + 1));
  }

  static void retries() {
    long client = part.length();
    run(new Numbered(client, 1, 1, 0, increment("retried numbered")));
    run(new Numbered(client, 2, 2, 0, increment("retried numbered")));
    run(new Numbered(client, 3, 2, 0, increment("retried numbered")));
    run(new Numbered(client, 4, 2, 0, new Refuse(LoamException.Kind.CONFLICT, "settled")));
    Series series =
        new Series(
            List.of(
                put(key("retried a"), ONE),
                put(key("retried a b"), ONE),
                put(key("retried c"), ONE)));
    run(new Numbered(client, 5, 2, 0, series));
    run(new Numbered(client + 100, 1, 1, 0, increment("retried closed")));
    run(new Forget(client + 100, 3));
    run(new Numbered(client + 200, 1, 1, 0, increment("retried forgotten")));
    run(new Forget(client + 200, Forget.NO_FENCE));

    keyed("sum", increment("retried keyed"));
    keyed("refusal", increment("types"));
    store.put(key("retried lasting"), json("['secret']"), Lifetime.ttl(Duration.ofHours(2)));
    keyed("quotes expiring data", new Lists.Take(key("retried lasting"), Editor.End.FRONT));
    store.put(key("retried ended"), json("['secret']"), Lifetime.ttl(MINUTE));
    keyed("quoted expired data", new Lists.Take(key("retried ended"), Editor.End.FRONT));
  }

  static void humus() {
    Place bed = Place.of(HUMUS, List.of(part, "bed"));
    Place shed = Place.of(HUMUS, List.of(part, ":shed"));
    Place heap = Place.of(HUMUS, List.of(part, "heap"));
    long leaf = run(new Entities.Add(bed, List.of(), Value.of("bud"), null, IDLE)).asLong();
    run(new Entities.Add(bed, List.of(shed), Value.of("spade"), TTL, IDLE));
    long weed = run(new Entities.Add(bed, List.of(shed), Value.of("weed"), null, IDLE)).asLong();
    run(new Entities.Add(heap, List.of(shed), Value.of("twig"), null, IDLE));
    run(new Entities.Replace(bed, leaf, Value.of("leaf"), null));
    run(new Entities.Remove(shed, weed));
    run(new Entities.Clear(heap));
  }

  static void scalaris() {
    for (String name : List.of("single", "each", "transact")) {
      store.put(SCALARIS.child(part + " " + name), ONE, TTL);
    }
    run(new RequestLists.Single(SCALARIS, request("TEST_AND_SET", "single", "1", "2")));
    run(
        new RequestLists.Each(
            SCALARIS,
            List.of(
                request("TEST_AND_SET", "each", "1", "2"),
                request("WRITE", "number", "1.5", "null"),
                request("ADD_ON_NR", "number", "2", "null"),
                request("ADD_DEL_ON_LIST", "list", "[1,2,3]", "[2]"),
                request("READ", "list", "null", "null"))));
    Tlog open = Tlog.parse(tlog(request("TEST_AND_SET", "transact", "1", "2")).asString());
    run(new RequestLists.Transact(SCALARIS, open, List.of(Request.COMMIT)));

    // Two transactions stay open. The key of one comes and goes meanwhile.
    notes.put(part + " sound tlog", tlog(request("WRITE", "pending", "1", "null")));
    notes.put(part + " doomed tlog", tlog(request("WRITE", "deleted", "1", "null")));
    run(new RequestLists.Single(SCALARIS, request("WRITE", "deleted", "2", "null")));
    run(new RequestLists.Delete(SCALARIS.child(part + " deleted")));
  }

  /** Each command gets a subtree of its own, so that none hides what another did. */
  static void everyCommand() {
    int reads = EveryCommand.reads("any").size();
    for (int i = 0; i < reads + EveryCommand.writes("any").size(); i++) {
      String name = part + " command " + i;
      store.put(Key.of(name), json("{'list':[1,2],'text':'t'}"));
      try {
        run(
            i < reads
                ? Batch.of(EveryCommand.reads(name).get(i), new Writes.Delete(Key.of(name)))
                : EveryCommand.writes(name).get(i - reads));
      } catch (LoamException refusal) {
        System.out.println(name + ": " + refusal.getMessage());
      }
    }
  }

  /** Writes down what the running store answers. None of it comes from a replay. */
  static void record(Store plain, Path directory) throws Exception {
    store = plain;
    pass(Duration.ofSeconds(1));
    plain.stat(Key.root()); // This stores the renewals that wait.
    Decision last = begin(new StepRequest(Key.of("fence"), Verb.LOCK, 0, "", false, 3, null), "a");
    finish(last, Ending.DONE, null);
    notes.put("fence", Value.of(last.lease().fence()));
    sweep();
    notes.put("revision", Value.of(plain.put(Key.of("last"), ONE)));
    notes.put("time", Value.of(now.toString()));
    try (OutputStream out = Files.newOutputStream(directory.resolve("tree.json"))) {
      plain.export(Key.root(), out);
    }
    List<Key> keys = new ArrayList<>();
    collect(Key.root(), Value.parse(Files.readString(directory.resolve("tree.json"))), keys);
    Value stats =
        run(
            new Batch(
                keys.stream()
                    .<Command>map(key -> new Reads.Describe(key, Reads.Detail.METADATA))
                    .toList()));
    List<Value> nodes = new ArrayList<>();
    for (Key key : keys) {
      nodes.add(object("key", key.toValue(), "stat", Batch.result(stats, nodes.size())));
    }
    write(directory.resolve("nodes.jsonl"), nodes.stream());

    List<Value> retried = new ArrayList<>();
    for (String name : receipts.keySet()) {
      Value outcome = run(Keyed.of("http", name, put(Key.of("applied again"), ONE)));
      retried.add(object("key", Value.of(name), "outcome", outcome));
    }
    refused(() -> plain.fetch(Key.of("applied again")));
    write(directory.resolve("receipts.jsonl"), retried.stream());
    write(
        directory.resolve("leases.jsonl"),
        LeaseCommands.Survey.leases(run(new LeaseCommands.Survey(Key.root(), 1000))).stream()
            .map(
                lease ->
                    Value.object(
                        Map.of(
                            "key", lease.key().toValue(),
                            "verb", Value.of(lease.request().verb().label()),
                            "id", Value.of(lease.holder().id()),
                            "holder", Value.of(lease.holder().label()),
                            "fence", Value.of(lease.fence()),
                            "run", Value.of(lease.runId()),
                            "attempt", Value.of(lease.attempt()),
                            "started", Value.of(lease.startedMillis()),
                            "expires", Value.of(lease.expiresMillis())))));
    write(
        directory.resolve("subscriptions.jsonl"),
        plain.subscriptions(Key.root()).stream().map(Subscription::toValue));
    write(
        directory.resolve("tokens.jsonl"),
        run(new TokenCommands.ListTokens(Key.root())).asList().stream());
    write(directory.resolve("notes.json"), Stream.of(Value.object(notes)));
  }

  static void collect(Key key, Value value, List<Key> keys) {
    keys.add(key);
    if (value.type() == Value.Type.OBJECT) {
      value.asMap().forEach((name, member) -> collect(key.child(name), member, keys));
    }
  }

  static void write(Path file, Stream<Value> lines) throws Exception {
    Files.write(file, lines.map(Value::toJson).toList());
  }

  static Value object(String a, Value first, String b, Value second) {
    return Value.object(Map.of(a, first, b, second));
  }

  static Key key(String names) {
    return Key.of((part + " " + names).split(" "));
  }

  static Value json(String text) {
    return Value.parse(text.replace('\'', '"'));
  }

  /** Splits a line into words, of which a percent sign stands for the part. */
  static List<String> words(String line) {
    return List.of(line.replace("%", part).split(" "));
  }

  static void query(String line) {
    store.query(words(line).toArray(String[]::new));
  }

  static Value run(Command command) {
    return store.backend().execute(command);
  }

  static void refused(Runnable write) {
    try {
      write.run();
    } catch (LoamException expected) {
      System.out.println("refused: " + expected.getMessage());
      return;
    }
    throw new AssertionError("the write was accepted");
  }

  static void pass(Duration time) {
    now = now.plus(time);
  }

  static void sweep() {
    while (run(new Lifetimes.SweepExpired()) == null) {}
  }

  static void renew(Key... keys) {
    long[] times = new long[keys.length];
    Arrays.fill(times, now.toEpochMilli());
    run(new Lifetimes.Renew(keys, times));
  }

  static Command put(Key key, Value value) {
    return new Writes.Put(key, value, null);
  }

  static Command increment(String names) {
    return new Writes.Increment(key(names), ONE, null);
  }

  static long expiring(String names) {
    return store.put(key(names), ONE, TTL);
  }

  static String pair(String names) {
    store.put(key(names), json("{'ann':1,'bob':2}"));
    return names;
  }

  static void keyed(String name, Command command) {
    receipts.put(part + " " + name, Value.NULL);
    run(Keyed.of("http", part + " " + name, command));
  }

  static StepRequest step(String names, Verb verb) {
    return new StepRequest(key(names), verb, 0, "", false, 3, null);
  }

  static Holder holder(String id, Duration lease) {
    return new Holder(id, "the sample", lease.toMillis(), "", "", false);
  }

  static Decision begin(StepRequest request, String id) {
    return Decision.from(run(new LeaseCommands.Begin(request, holder(id, DAY), List.of())));
  }

  static void finish(Decision run, Ending ending, Value result) {
    Value exit = Value.of(ending == Ending.DONE ? 0 : 1);
    run(
        new LeaseCommands.Finish(
            run.lease().key(), run.lease().holder().id(), ending, exit, result));
  }

  static Decision claim(String name, Lifetime ofList, int attempts, Duration lease) {
    StepRequest request =
        new StepRequest(key("expiring " + name), Verb.CLAIM, 0, "", false, attempts, null);
    store.put(request.key(), json("['claimed','waiting']"), ofList);
    return Decision.from(run(new LeaseCommands.Begin(request, holder("worker", lease), List.of())));
  }

  static Command delivery(String name, Object... arguments) throws Exception {
    Constructor<?> make =
        Class.forName("dev.loam.topic.DeliveryCommands$" + name).getDeclaredConstructors()[0];
    make.setAccessible(true);
    return (Command) make.newInstance(arguments);
  }

  static Request request(String kind, String name, String first, String second) {
    return new Request(Request.Kind.valueOf(kind), part + " " + name, json(first), json(second));
  }

  static Value tlog(Request request) {
    return run(new RequestLists.Transact(SCALARIS, Tlog.EMPTY, List.of(request))).fetch("tlog");
  }
}
