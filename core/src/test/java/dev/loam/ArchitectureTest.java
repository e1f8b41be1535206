package dev.loam;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.loam.internal.machine.Command;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

/** The rules that ARCHITECTURE.md states. */
class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.loam");

  /** Each may use those before it. All may use the API's plain types. */
  private static final List<String> LAYERS =
      List.of(
          "value",
          "storage.disk",
          "storage.log",
          "storage.tree",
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
          .check(CORE);
    }
  }

  @Test
  void doorsAndCommandsKnowNoStorage() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("commands", "remote", "steps", "webhooks")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            packages(
                List.of("storage.disk", "storage.log", "storage.checkpoint", "engine", "embedded")))
        .check(CORE);
  }

  @Test
  void theStateMachineHasNoClockRandomnessOrFilesOfItsOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("storage.tree", "machine", "commands")))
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
        .dependOnClassesThat()
        .belongToAnyOf(InstantSource.class, ThreadLocalRandom.class, Thread.class, Files.class)
        .check(CORE);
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
        .check(CORE);
  }

  @Test
  void onlyObjectMappingLoadsDatabind() {
    noClasses()
        .that()
        .haveNameNotMatching(".*ObjectMapping.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("tools.jackson.databind..")
        .check(CORE);
  }
}
