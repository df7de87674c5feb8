package dev.seawall;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.seawall.internal.admin.Admin;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.seawall")
            .that(com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage("..testkit.."));

    /** As in docs/internals/architecture.md. A package uses only those before it. */
    private static final List<String> PACKAGES = List.of(
            "runtime",
            "codec",
            "gate",
            "redis",
            "generation",
            "entry",
            "recovery",
            "local",
            "cache",
            "filter",
            "write",
            "tracking",
            "outage",
            "read",
            "refresh",
            "audit",
            "lock",
            "atomic",
            "node",
            "metrics",
            "admin");

    @Test
    void dependenciesPointOneWay() {
        classes()
                .that()
                .resideInAPackage("..internal..")
                .should()
                .resideInAnyPackage(patterns(PACKAGES))
                .check(CORE);
        for (int i = 0; i < PACKAGES.size() - 1; i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(patterns(PACKAGES.subList(i, i + 1)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(patterns(PACKAGES.subList(i + 1, PACKAGES.size())))
                    .check(CORE);
        }
        slices().matching("dev.seawall.internal.codec.(*)")
                .should()
                .beFreeOfCycles()
                .check(CORE);
    }

    private static String[] patterns(List<String> packages) {
        return packages.stream()
                .map(name -> "dev.seawall.internal." + name + "..")
                .toArray(String[]::new);
    }

    /** The API classes here use internals, so the other way round would be a cycle. */
    @Test
    void internalsUseTheApisVocabularyAndNotItsEntryPoints() {
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "dev\\.seawall\\.(Seawall|SeawallCache|SeawallLock|SeawallMetrics|HeldLock|AtomicValue|WriteScope"
                                + "|KeyFilter|KeyVersion|TypeToken)(\\$.*)?")
                .check(CORE);
    }

    @Test
    void onlyTheRedisPackageUsesLettuce() {
        // The builder passes on the user's own resources and TLS options.
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.redis")
                .and()
                .doNotBelongToAnyOf(Seawall.Builder.class, Admin.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.lettuce..", "io.netty..")
                .check(CORE);
    }

    @Test
    void micrometerIsNeededOnlyForMetrics() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.metrics")
                .and()
                .doNotBelongToAnyOf(SeawallMetrics.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.micrometer..", "..internal.metrics")
                .check(CORE);
    }

    @Test
    void noStaticFieldCanChange() {
        noFields().that().areStatic().should().notBeFinal().check(CORE);
    }
}
