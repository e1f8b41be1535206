package dev.loam.server.api;

import static java.util.Objects.requireNonNullElse;

import dev.loam.Key;
import dev.loam.LoamException;
import dev.loam.internal.commands.tree.CheckList;
import dev.loam.internal.commands.tree.Reads;
import dev.loam.internal.machine.Command;
import dev.loam.server.http.Problem;
import dev.loam.server.http.Request;
import dev.loam.server.http.Response;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A request's {@code If-Match} and {@code If-None-Match}, on entity tags that are revisions. A list
 * holds the tags that can match, or {@link Reads.Check#PRESENT} for "*"; it is null if the header
 * is absent.
 */
record Preconditions(@Nullable List<Long> match, @Nullable List<Long> noneMatch) {
  private static final Pattern TAG =
      Pattern.compile("\\G[ \\t,]*(?:(W/)?\"([^\"]*)\"|([0-9]+))[ \\t]*(?:,[ \\t,]*|$)");
  private static final Pattern REVISION = Pattern.compile("[1-9][0-9]{0,17}");
  private static final AsciiString IF_MATCH = AsciiString.cached("If-Match");
  private static final AsciiString IF_NONE_MATCH = AsciiString.cached("If-None-Match");

  static Preconditions of(Request request) {
    return new Preconditions(revisions(request, IF_MATCH), revisions(request, IF_NONE_MATCH));
  }

  private static @Nullable List<Long> revisions(Request request, AsciiString name) {
    String header = request.condition(name);
    if (header == null) {
      return null;
    } else if (header.equals("*")) {
      return List.of(Reads.Check.PRESENT);
    }
    List<Long> revisions = new ArrayList<>();
    int end = 0;
    for (Matcher tag = TAG.matcher(header); tag.find(); end = tag.end()) {
      String text = requireNonNullElse(tag.group(2), tag.group(3));
      // If-Match compares strongly, so a weak tag never meets it.
      boolean canMatch = tag.group(1) == null || name.equals(IF_NONE_MATCH);
      if (canMatch && REVISION.matcher(text).matches()) {
        revisions.add(Long.parseLong(text));
      }
    }
    if (end == 0 || end < header.length()) {
      throw LoamException.invalid(name + " takes * or ETags, such as \"42\"");
    }
    return revisions;
  }

  /** Returns whether {@code If-Match} lets a request go on, given a revision or 0 for none. */
  boolean matchHolds(long revision) {
    return match == null || lists(match, revision);
  }

  /** Returns whether {@code If-None-Match} lets a request go on. */
  boolean noneMatchHolds(long revision) {
    return noneMatch == null || !lists(noneMatch, revision);
  }

  private static boolean lists(List<Long> revisions, long revision) {
    return revision != Reads.Check.ABSENT
        && (revisions.contains(revision) || revisions.contains(Reads.Check.PRESENT));
  }

  /** Returns the steps that let a commit go on only if the conditions hold. */
  List<Command<?>> checks(Key key) {
    List<Command<?>> checks = new ArrayList<>(0);
    if (match != null) {
      checks.add(
          match.size() == 1
              ? Reads.Check.that(key, match.get(0))
              : new CheckList(key, match, true));
    }
    if (noneMatch != null) {
      checks.add(
          noneMatch.contains(Reads.Check.PRESENT)
              ? Reads.Check.that(key, Reads.Check.ABSENT)
              : new CheckList(key, noneMatch, false));
    }
    return checks;
  }

  static Response failed() {
    return new Problem(
            412,
            LoamException.Kind.CONDITION_FAILED,
            "the condition failed: the key's ETag is not as If-Match or If-None-Match asks")
        .response();
  }
}
