package dev.loam;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.loam.internal.commands.Commands;
import dev.loam.internal.machine.Command;
import dev.loam.internal.machine.Machine;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No code that a node can reach as it decodes and runs a command depends on its JDK or machine. */
class DeterminismTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.loam");

  private static final Pattern VARIABLE =
      Pattern.compile(
          String.join(
              "|",
              // Unicode's tables, which grow with each JDK.
              "java.lang.Character.(getType|digit|getName|getNumericValue|to(Lower|Upper|Title)Case).*",
              "java.lang.Character.is(?!Surrogate|HighSurrogate|LowSurrogate|BmpCodePoint|ISOControl).*",
              "java.lang.String.(to(Lower|Upper)Case|\\w+IgnoreCase|strip\\w*|isBlank)\\(.*",
              "java.lang.String.(matches|replaceAll|replaceFirst)\\(.*",
              "java.util.regex.Pattern.(compile|matches).*",
              "java.math.BigDecimal.<init>\\(java.lang.String.*",
              "java.text..*",
              // Only java.net.URI is let off. TwoJdksTest shows that the JDKs parse URLs alike.
              "java.net.(?!URI\\.).*",
              // The printing of floating-point numbers, and functions that may round either way.
              "java.lang.(Double|Float).toString.*",
              "java.lang.(String.valueOf|StringBuilder.append)\\((double|float)\\)",
              "java.lang.Math.(pow|exp|log|sin|cos|tan|cbrt|hypot).*",
              // The locale, the zone, the heap, the clock and chance.
              "java.lang.String.(format|formatted)\\(.*",
              "java.time.format..*",
              "java.time..*\\.(now|systemDefault)\\(.*",
              "java.lang.Runtime\\..*",
              "dev.loam.internal.value.Limits.checkValues.*",
              "java.lang.System.(?!arraycopy).*",
              "java.util.UUID.randomUUID.*",
              "java.lang.Math.random.*",
              // A refusal's words are stored for retries, so they must be Loam's own.
              "java[\\w.]*(Exception|Error|Throwable).(getMessage|toString).*"));

  private static final Pattern HASH_ORDERED =
      Pattern.compile("java.util.(Hash(Map|Set).<init>|(Map|Set).(of|copyOf))\\(.*");
  private static final Pattern WALK =
      Pattern.compile(
          "java.util.(Hash)?(Map|Set).(keySet|values|entrySet|forEach|iterator|stream)\\(.*");

  /** The methods that may use one of those, and why the outcome is the same everywhere. */
  private static final Map<String, String> EXEMPT =
      Map.ofEntries(
          entry(
              "internal.commands.query.PythonLiteral.isPrintableInThisJdk",
              "it serves only the entries of 0.1.0"),
          entry("internal.machine.Fading.blur", "nothing fades in a command that writes"),
          entry("internal.value.codec.Decoder.count", "only a door's decoder limits the values"),
          entry("Lifetime.label", "the names are ASCII, and the locale is fixed"),
          entry("Value$Type.label", "the names are ASCII, and the locale is fixed"),
          entry("internal.commands.topics.WebhookUrl.parse", "a URL's scheme is ASCII"),
          entry("internal.commands.topics.WebhookUrl.isSecure", "a URL's scheme is ASCII"),
          entry("internal.commands.steps.Holder.isPlain", "it asks only about ASCII"),
          entry("internal.value.json.YamlWriter.isSafelyPlain", "it asks only about ASCII"),
          entry("internal.commands.humus.EntityPath.<clinit>", "the pattern matches only ASCII"),
          entry("Policy.plainNumber", "the pattern matches only ASCII"),
          entry(
              "Value.asDecimal", "it gets Loam's own numbers, and those that plainNumber passes"));

  @Test
  void noCommandDependsOnTheJdk() {
    Set<String> found = new TreeSet<>();
    Set<String> exempted = new TreeSet<>();
    for (JavaCodeUnit unit : reachableFromCommands()) {
      String name =
          unit.getOwner().getName().substring("dev.loam.".length()) + "." + unit.getName();
      List<String> calls = calls(unit).map(call -> call.getTarget().getFullName()).toList();
      boolean makesHashed = calls.stream().anyMatch(HASH_ORDERED.asMatchPredicate());
      for (String call : calls) {
        if (VARIABLE.matcher(call).matches() || (makesHashed && WALK.matcher(call).matches())) {
          if (EXEMPT.containsKey(name)) {
            exempted.add(name);
          } else {
            found.add(name + " calls " + call);
          }
        }
      }
    }

    assertThat(found).isEmpty();
    assertThat(exempted).containsExactlyInAnyOrderElementsOf(EXEMPT.keySet());
  }

  private static Set<JavaCodeUnit> reachableFromCommands() {
    Deque<JavaCodeUnit> open = new ArrayDeque<>(CORE.get(Machine.class).getCodeUnits());
    open.addAll(
        CORE.get(Commands.class).getMethods().stream()
            .filter(m -> m.getName().equals("decode"))
            .toList());
    Set<JavaCodeUnit> reached = new HashSet<>();
    while (!open.isEmpty()) {
      JavaCodeUnit unit = open.pop();
      if (CORE.contain(unit.getOwner().getName()) && reached.add(unit)) {
        unit.getOwner().getStaticInitializer().ifPresent(open::add);
        calls(unit)
            .flatMap(call -> call.getTarget().resolveMember().stream())
            .flatMap(DeterminismTest::withOverrides)
            .forEach(open::add);
      }
    }
    assertThat(reached.stream().map(JavaCodeUnit::getOwner))
        .containsAll(
            CORE.get(Command.class).getAllSubclasses().stream()
                .filter(JavaClass::isRecord)
                .filter(type -> type.getMethods().stream().anyMatch(m -> m.getName().equals("run")))
                .toList());
    return reached;
  }

  /** The calls in a lambda count as those of the method that it stands in. */
  private static Stream<JavaCodeUnitAccess<?>> calls(JavaCodeUnit unit) {
    return Stream.concat(
        unit.getCallsFromSelf().stream(), unit.getCodeUnitReferencesFromSelf().stream());
  }

  private static Stream<JavaCodeUnit> withOverrides(JavaCodeUnit called) {
    if (!called.isMethod() || !CORE.contain(called.getOwner().getName())) {
      return Stream.of(called);
    }
    Stream<JavaCodeUnit> overrides =
        called.getOwner().getAllSubclasses().stream()
            .flatMap(type -> type.getCodeUnits().stream())
            .filter(method -> method.getName().equals(called.getName()))
            .filter(method -> method.getRawParameterTypes().equals(called.getRawParameterTypes()));
    return Stream.concat(Stream.of(called), overrides);
  }
}
