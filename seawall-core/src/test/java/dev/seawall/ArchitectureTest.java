package dev.seawall;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.seawall")
            .that(com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage("..testkit.."));

    @Test
    void dependenciesPointOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("metrics")
                .definedBy("..internal.metrics")
                .layer("node")
                .definedBy("..internal.node")
                .layer("paths")
                .definedBy("..internal.read", "..internal.write", "..internal.filter")
                .layer("atomic")
                .definedBy("..internal.atomic")
                .layer("lock")
                .definedBy("..internal.lock")
                .layer("cache")
                .definedBy("..internal.cache")
                .layer("local")
                .definedBy("..internal.local")
                .layer("protocol")
                .definedBy("..internal.generation", "..internal.entry", "..internal.recovery")
                .layer("redis")
                .definedBy("..internal.redis")
                .layer("gate")
                .definedBy("..internal.gate")
                .layer("formats")
                .definedBy("..internal.codec..")
                .layer("runtime")
                .definedBy("..internal.runtime")
                .whereLayer("metrics")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("node")
                .mayOnlyBeAccessedByLayers("metrics")
                .whereLayer("paths")
                .mayOnlyBeAccessedByLayers("metrics", "node")
                .whereLayer("atomic")
                .mayOnlyBeAccessedByLayers("node")
                .whereLayer("lock")
                .mayOnlyBeAccessedByLayers("node", "atomic")
                .whereLayer("cache")
                .mayOnlyBeAccessedByLayers("metrics", "node", "paths")
                .whereLayer("local")
                .mayOnlyBeAccessedByLayers("node", "paths", "cache")
                .whereLayer("gate")
                .mayOnlyBeAccessedByLayers("metrics", "node", "paths")
                .whereLayer("protocol")
                .mayOnlyAccessLayers("redis", "runtime")
                .whereLayer("redis")
                .mayOnlyAccessLayers("runtime")
                .whereLayer("formats")
                .mayNotAccessAnyLayer()
                .whereLayer("runtime")
                .mayNotAccessAnyLayer()
                .check(CORE);
        slices().matching("dev.seawall.internal.(*)").should().beFreeOfCycles().check(CORE);
    }

    @Test
    void internalsUseTheApisVocabularyAndNotItsEntryPoints() {
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "dev\\.seawall\\.(Seawall|SeawallCache|WriteScope)(\\$Builder)?|dev\\.seawall\\.(SeawallLock|HeldLock|AtomicValue(\\$Counter)?)")
                .check(CORE);
    }

    @Test
    void onlyTheRedisPackageUsesLettuce() {
        // The builder passes on the user's own resources and TLS options.
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.redis")
                .and()
                .doNotBelongToAnyOf(Seawall.Builder.class)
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
