package dev.loam;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import dev.loam.internal.machine.Command;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules that ARCHITECTURE.md states. */
class ArchitectureTest extends PackageRules {
  /** Each may use those before it. All may use the API's plain types. */
  private static final List<String> LAYERS =
      List.of(
          "value",
          "storage.disk",
          "storage.log",
          "storage.layer",
          "storage.history",
          "storage.tree",
          "storage.format1",
          "storage.checkpoint",
          "machine",
          "backend",
          "engine",
          "embedded");

  private static String[] packages(List<String> names) {
    return names.stream().map(name -> "dev.loam.internal." + name + "..").toArray(String[]::new);
  }

  @Test
  void dependenciesPointDownward() {
    for (int i = 0; i < LAYERS.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(LAYERS.subList(i, i + 1)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(LAYERS.subList(i + 1, LAYERS.size())))
          .check(classes);
    }
  }

  @Test
  void theApiUsesOnlyItsValuesAndOnlyLoamOpensStores() {
    noClasses()
        .that()
        .resideInAPackage("dev.loam")
        .and()
        .doNotBelongToAnyOf(Loam.class)
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.loam.internal..")
                .and(not(resideInAPackage("dev.loam.internal.value.."))))
        .check(classes);
  }

  @Test
  void theApiShowsNoInternalType() {
    List<String> signatures =
        classes.stream()
            .filter(type -> type.getPackageName().equals("dev.loam"))
            .map(JavaClass::reflect)
            .filter(type -> Modifier.isPublic(type.getModifiers()))
            .flatMap(ArchitectureTest::publicSignatures)
            .toList();
    assertThat(signatures).isNotEmpty().noneMatch(text -> text.contains("dev.loam.internal"));
  }

  private static Stream<String> publicSignatures(Class<?> type) {
    return Stream.of(
            Stream.of(type.getMethods()).map(Method::toGenericString),
            Stream.of(type.getConstructors()).map(Constructor::toGenericString),
            Stream.of(type.getFields()).map(Field::toGenericString),
            Stream.of(type.getInterfaces()).map(Class::getName))
        .flatMap(each -> each);
  }

  @Test
  void commandsUseOnlyTheMachineAndValues() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("machine", "commands")))
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.loam.internal..")
                .and(
                    not(
                        resideInAnyPackage(
                            packages(
                                List.of(
                                    "value",
                                    "storage.history",
                                    "storage.tree",
                                    "machine",
                                    "commands"))))))
        .check(classes);
  }

  @Test
  void clientsAndWorkersKnowNoStorage() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("remote", "steps", "webhooks")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            packages(
                List.of("storage.disk", "storage.log", "storage.checkpoint", "engine", "embedded")))
        .check(classes);
  }

  @Test
  void theStateMachineHasNoClockRandomnessOrFilesOfItsOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(
            packages(List.of("storage.history", "storage.tree", "machine", "commands")))
        .or()
        .implement(Command.class)
        .should()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callConstructor(Random.class)
        .orShould()
        .callMethod(UUID.class, "randomUUID")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(
            InstantSource.class,
            Socket.class,
            ProcessHandle.class,
            ThreadLocalRandom.class,
            Thread.class,
            Files.class)
        .check(classes);
  }

  @Test
  void theEngineReachesFilesOnlyThroughItsDisk() {
    noClasses()
        .that()
        .resideInAnyPackage(
            packages(List.of("storage.log", "storage.checkpoint", "engine", "embedded")))
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Files.class, FileChannel.class, java.io.File.class)
        .check(classes);
  }

  @Test
  void onlyObjectMappingLoadsDatabind() {
    noClasses()
        .that()
        .haveNameNotMatching(".*ObjectMapping.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("tools.jackson.databind..")
        .check(classes);
  }
}
