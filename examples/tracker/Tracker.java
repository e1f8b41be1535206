import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loam.Find;
import dev.loam.FindResult;
import dev.loam.Key;
import dev.loam.Loam;
import dev.loam.LoamException;
import dev.loam.Operations;
import dev.loam.Policy;
import dev.loam.Store;
import dev.loam.Value;
import dev.loam.Where;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An issue tracker that needs no database but Loam. See README.md. */
public final class Tracker {
  private static final String USAGE =
      """
      usage: Tracker.java STORE_DIRECTORY|SERVER_URL COMMAND
        user LOGIN EMAIL           open LOGIN TITLE [LABEL...]
        comment ID LOGIN TEXT      close ID
        show ID                    list open|closed [CURSOR]
        label LABEL                archive\
      """;
  private static final int PAGE_ISSUES = 20;
  private static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);

  private static final Key USERS = Key.of("tracker", "users");
  private static final Key ISSUES = Key.of("tracker", "issues");
  private static final Key ARCHIVE = Key.of("tracker", "archive");
  private static final Key LAST_ID = Key.of("tracker", "last-id");

  private record Comment(String author, String text) {}

  private record Issue(
      String title, String author, String state, List<String> labels, List<Comment> comments) {}

  private final Store store;

  private Tracker(Store store) {
    this.store = store;
  }

  public static void main(String[] arguments) {
    if (arguments.length < 2) {
      fail(USAGE);
    }
    String where = arguments[0];
    try (Store store =
        where.matches("https?://.*")
            ? Loam.connect(URI.create(where), System.getenv("LOAM_TOKEN"))
            : Loam.open(Path.of(where))) {
      Tracker tracker = new Tracker(store);
      tracker.declareIndexes();
      tracker.run(arguments[1], List.of(arguments).subList(2, arguments.length));
    } catch (LoamException refusal) {
      fail(refusal.getMessage());
    }
  }

  private static void fail(String message) {
    System.err.println(message);
    System.exit(2);
  }

  private void declareIndexes() {
    declare(USERS, Policy.NONE.withUnique("email"));
    // An id is its issue's name, and sorts as a number there, so it needs no padding.
    declare(ISSUES, Policy.NONE.withIndex("state", ":name").withIndex("labels", ":name"));
  }

  private void declare(Key key, Policy policy) {
    if (!store.policy(key).equals(policy)) {
      store.policy(key, policy);
    }
  }

  private void run(String command, List<String> words) {
    int count = words.size();
    if (command.equals("user") && count == 2) {
      addUser(words.get(0), words.get(1));
    } else if (command.equals("open") && count >= 2) {
      open(words.get(0), words.get(1), words.subList(2, count));
    } else if (command.equals("comment") && count == 3) {
      comment(words.get(0), new Comment(words.get(1), words.get(2)));
    } else if (command.equals("close") && count == 1) {
      store.update(
          tx -> tx.put(existing(tx, ISSUES, words.get(0)).child("state"), Value.of("closed")));
    } else if (command.equals("show") && count == 1) {
      show(words.get(0));
    } else if (command.equals("list") && (count == 1 || count == 2)) {
      Find page = newest(Where.equal("state", words.get(0))).limit(PAGE_ISSUES);
      print(count == 1 ? page : page.cursor(words.get(1)));
    } else if (command.equals("label") && count == 1) {
      print(newest(Where.equal("labels", words.get(0))));
    } else if (command.equals("archive") && count == 0) {
      archive();
    } else {
      throw LoamException.invalid(USAGE);
    }
  }

  /** The policy refuses an address that another user has, even if both sign up at once. */
  private void addUser(String login, String email) {
    if (!store.putIfAbsent(USERS.child(login), Value.from(Map.of("email", email)))) {
      throw LoamException.invalid("the login " + login + " is taken");
    }
  }

  private void open(String author, String title, List<String> labels) {
    Value issue = Value.from(new Issue(title, author, "open", labels, List.of()));
    String id =
        store.update(
            tx -> {
              existing(tx, USERS, author);
              String next = tx.increment(LAST_ID, 1).asString();
              tx.put(ISSUES.child(next), issue);
              return next;
            });
    OUT.println(id);
  }

  /** A comment is appended where it belongs, so two of them never overwrite each other. */
  private void comment(String id, Comment comment) {
    store.update(
        tx -> {
          existing(tx, USERS, comment.author());
          tx.append(existing(tx, ISSUES, id).child("comments"), Value.from(comment));
        });
  }

  private static Key existing(Operations tree, Key collection, String name) {
    Key key = collection.child(name);
    if (!tree.contains(key)) {
      throw new LoamException(LoamException.Kind.MISSING, key + " is missing");
    }
    return key;
  }

  private void show(String id) {
    Issue issue =
        store
            .read(tx -> tx.get(ARCHIVE.child(id)).orElseGet(() -> tx.fetch(ISSUES.child(id))))
            .as(Issue.class);
    OUT.printf("%s (%s, by %s) %s%n", issue.title(), issue.state(), issue.author(), issue.labels());
    issue.comments().forEach(comment -> OUT.println(comment.author() + ": " + comment.text()));
  }

  private static Find newest(Where test) {
    return Find.in(ISSUES).where(test).sort(":name").reverse().select("title");
  }

  private void print(Find find) {
    FindResult page = store.find(find);
    for (FindResult.Match issue : page.members()) {
      OUT.println(issue.name() + "\t" + issue.value().fetch("title").asString());
    }
    page.next().ifPresent(cursor -> OUT.println("more: " + cursor));
  }

  /** The find is part of the transaction, so an issue that is reopened meanwhile stays. */
  private void archive() {
    Find closed = Find.in(ISSUES).where(Where.equal("state", "closed")).select("state");
    int moved =
        store.update(
            tx -> {
              List<String> ids = tx.find(closed).names();
              ids.forEach(id -> tx.move(ISSUES.child(id), ARCHIVE.child(id)));
              return ids.size();
            });
    OUT.println(moved + " archived");
  }
}
