package dev.loam;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The rules for the packages of every module. Each module has a test that extends this. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class PackageRules {
  /** The module's own classes. Maven runs the tests in the directory of their module. */
  protected final JavaClasses classes = new ClassFileImporter().importPath("target/classes");

  /** What the API's package may use is a rule of its own, in {@link ArchitectureTest}. */
  @Test
  void thePackagesFormNoCycle() {
    slices()
        .matching("dev.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(resideInAPackage("dev.loam"), alwaysTrue())
        .check(classes);
  }

  @Test
  void everyPackageSaysWhatItIsFor() {
    assertThat(classes.stream().map(JavaClass::getPackageName).collect(Collectors.toSet()))
        .isNotEmpty()
        .allSatisfy(
            name ->
                assertThat(Path.of("src/main/java", name.replace('.', '/'), "package-info.java"))
                    .content()
                    .startsWith("/**"));
  }
}
