package dev.loam.cli.transfer;

import dev.loam.LoamException;
import dev.loam.Value;
import dev.loam.cli.transfer.YamlToken.Kind;
import dev.loam.internal.value.Limits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Streams the value of a YAML document to a sink, with its merge keys resolved.
 *
 * @param droppedTags receives each tag whose meaning a stored value cannot keep
 */
record YamlInput(YamlTokens tokens, DistinctMembers sink, Consumer<String> droppedTags) {
  void read() {
    try {
      YamlToken first = nextDocument();
      if (first == null) {
        throw LoamException.invalid("it holds no YAML");
      }
      value(first, tokens::next);
      if (nextDocument() != null) {
        throw LoamException.invalid("a second document starts here; import each on its own");
      }
    } catch (LoamException e) {
      throw Import.at("line " + tokens.line(), e);
    }
  }

  /** Returns the first token of the next document that is not blank, if there is one. */
  private @Nullable YamlToken nextDocument() {
    while (tokens.beginDocument()) {
      YamlToken first = tokens.next();
      if (!first.isImplicit() || !first.text().isEmpty()) {
        return first;
      }
    }
    return null;
  }

  private void value(YamlToken first, Supplier<YamlToken> rest) {
    noteTag(first);
    if (first.kind() == Kind.MAPPING) {
      sink.beginObject();
      members(rest, name -> true);
      sink.end();
    } else if (first.kind() == Kind.SEQUENCE) {
      sink.beginList();
      for (YamlToken item = rest.get(); item.kind() != Kind.END; item = rest.get()) {
        value(item, rest);
      }
      sink.end();
    } else {
      sink.scalar(YamlScalars.value(first));
    }
  }

  private void noteTag(YamlToken node) {
    if (!YamlScalars.isUnderstood(node.tag())) {
      droppedTags.accept(node.tag());
    }
  }

  /**
   * Streams the wanted members of a mapping. A merge key {@code <<} supplies only the names that
   * the mapping lacks, so it is applied at the mapping's end. Of several {@code <<}, the last takes
   * precedence.
   */
  private void members(Supplier<YamlToken> rest, Predicate<String> isWanted) {
    Deque<List<YamlToken>> merged = new ArrayDeque<>(0);
    for (YamlToken key = rest.get(); key.kind() != Kind.END; key = rest.get()) {
      if (key.kind() != Kind.SCALAR) {
        throw LoamException.invalid("a key is a mapping or a sequence, and a name must be text");
      } else if (YamlScalars.isMergeKey(key)) {
        merged.push(wholeNode(rest));
        continue;
      }
      noteTag(key);
      String name = YamlScalars.name(key);
      if (isWanted.test(name)) {
        sink.name(name, YamlScalars.spelling(key));
        value(rest.get(), rest);
      } else {
        wholeNode(rest);
      }
    }
    for (List<YamlToken> node : merged) {
      merge(node.iterator()::next);
    }
  }

  private void merge(Supplier<YamlToken> node) {
    YamlToken first = node.get();
    if (first.kind() != Kind.SEQUENCE) {
      mergeMapping(first, node);
      return;
    }
    for (YamlToken item = node.get(); item.kind() != Kind.END; item = node.get()) {
      mergeMapping(item, node);
    }
  }

  private void mergeMapping(YamlToken first, Supplier<YamlToken> rest) {
    if (first.kind() != Kind.MAPPING) {
      throw LoamException.invalid(
          "<< merges only mappings; write " + Value.of("<<") + " for a name");
    } else if (!sink.remembersAllNames()) {
      throw Limits.exceeded("a mapping with <<", "100,000 members");
    }
    // A name that this very mapping repeats is passed on again, so that its last value counts.
    Set<String> added = new HashSet<>();
    members(rest, name -> sink.has(name) ? added.contains(name) : added.add(name));
  }

  private List<YamlToken> wholeNode(Supplier<YamlToken> rest) {
    List<YamlToken> node = new ArrayList<>();
    int level = 0;
    do {
      YamlToken token = rest.get();
      tokens.countHeld(token);
      node.add(token);
      level += token.nesting();
    } while (level > 0);
    return node;
  }
}
