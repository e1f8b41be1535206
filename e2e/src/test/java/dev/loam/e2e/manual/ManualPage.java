package dev.loam.e2e.manual;

import static java.util.stream.Collectors.joining;

import dev.loam.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The examples of a Markdown page. */
public record ManualPage(Path file, String text) {
  private static final Pattern BLOCK =
      Pattern.compile("^( *)```(\\w*)\n(.*?)^ *```$", Pattern.MULTILINE | Pattern.DOTALL);

  /** A fenced block, the line on which it starts, and the output that the page promises for it. */
  public record Block(int line, String language, String code, Optional<String> output) {}

  public static ManualPage read(Path file) throws IOException {
    return new ManualPage(file, Files.readString(file));
  }

  /** Returns the pages at the root, those of the manual, and those of the clients. */
  static List<ManualPage> all() throws IOException {
    List<ManualPage> pages = new ArrayList<>();
    for (String directory : List.of(".", "docs", "clients/python", "clients/js")) {
      try (Stream<Path> files = Files.list(Sandbox.PROJECT.resolve(directory))) {
        for (Path file : files.filter(f -> f.toString().endsWith(".md")).sorted().toList()) {
          pages.add(read(file));
        }
      }
    }
    return pages;
  }

  /** Returns the blocks that can be run, in order. */
  public List<Block> examples() {
    List<MatchResult> fences = BLOCK.matcher(text).results().toList();
    List<Block> blocks = new ArrayList<>();
    for (int i = 0; i < fences.size(); i++) {
      MatchResult fence = fences.get(i);
      if (fence.group(2).matches("console|java|python|js")) {
        Optional<String> output =
            fences.stream()
                .skip(i + 1)
                .findFirst()
                .filter(next -> next.group(2).equals("output"))
                .map(ManualPage::body);
        int line = (int) text.substring(0, fence.start(3)).lines().count() + 1;
        blocks.add(new Block(line, fence.group(2), body(fence), output));
      }
    }
    return blocks;
  }

  public List<Block> examples(String language) {
    return examples().stream().filter(block -> block.language().equals(language)).toList();
  }

  /** Returns the text of the comments {@code <!-- LABEL: … -->}, which readers do not see. */
  String hidden(String label) {
    return Pattern.compile("<!-- " + label + ":(.*?)-->", Pattern.DOTALL)
        .matcher(text)
        .results()
        .map(comment -> comment.group(1).stripIndent().strip() + "\n")
        .collect(joining());
  }

  boolean needsServer() {
    return hidden("needs").contains("server")
        || !examples("python").isEmpty()
        || !examples("js").isEmpty();
  }

  private static String body(MatchResult fence) {
    return fence.group(3).replaceAll("(?m)^" + fence.group(1), "");
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}
