package dev.loam.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Writes the licences and notices of the libraries that an archive holds. They come from each jar's
 * {@code META-INF}, and from the file in {@code dist/licenses} whose name the jar's name starts
 * with. A library that has neither stops the build, so none is shipped without its terms.
 */
public final class ThirdPartyNotice {
  private static final Pattern LEGAL_ENTRY =
      Pattern.compile("(?i)META-INF/.*(licen[cs]e|notice|copying)(?!.*\\.class$).*(?<!/)");
  private static final String RULE = "=".repeat(100) + "\n";
  private static final String PREFACE =
      """
      Loam is under the Apache License, Version 2.0, whose text is in the file LICENSE. The directory
      lib also holds the libraries below, unchanged. Each licence or notice follows the names of the
      jars that it applies to. Where there is a directory runtime, its terms are in runtime/legal.
      """;

  private ThirdPartyNotice() {}

  /** Takes the directory of added texts, the directory of jars, and the file to write. */
  public static void main(String[] args) throws IOException {
    Files.writeString(Path.of(args[2]), of(Path.of(args[0]), Path.of(args[1])));
  }

  static String of(Path addedTexts, Path libraries) throws IOException {
    Map<String, Set<String>> jarsByText = new LinkedHashMap<>();
    for (Path jar : filesBeneath(libraries)) {
      String name = jar.getFileName().toString();
      if (!name.startsWith("loam-")) {
        for (String text : textsOf(jar, addedTexts)) {
          jarsByText.computeIfAbsent(text.strip(), same -> new TreeSet<>()).add(name);
        }
      }
    }
    StringBuilder notice = new StringBuilder(PREFACE);
    jarsByText.forEach(
        (text, jars) ->
            notice.append(
                "\n" + RULE + String.join("\n", jars) + "\n" + RULE + "\n" + text + "\n"));
    return notice.toString();
  }

  private static List<String> textsOf(Path jar, Path addedTexts) throws IOException {
    String name = jar.getFileName().toString();
    List<String> texts = new ArrayList<>();
    for (Path added : filesBeneath(addedTexts)) {
      if (name.startsWith(added.getFileName().toString().replace(".txt", "-"))) {
        texts.add(Files.readString(added));
      }
    }
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : zip.stream().toList()) {
        if (LEGAL_ENTRY.matcher(entry.getName()).matches()) {
          texts.add(new String(zip.getInputStream(entry).readAllBytes(), UTF_8));
        }
      }
    }
    if (texts.isEmpty()) {
      throw new IOException(
          name + " holds no licence; put its terms in " + addedTexts + ", as ARTIFACT.txt");
    }
    return texts;
  }

  private static List<Path> filesBeneath(Path directory) throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
