package io.delaywheel.checks;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.delaywheel.engine.Engine;
import java.io.ObjectInputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Holds the directions between modules and packages. Packages are named here without {@code io.delaywheel}. */
class ArchitectureTest {

    private static final String ROOT = "io.delaywheel";

    /** The values, the SPI and the shared helpers are one layer, which every package may use. */
    private static final List<String> BASE = List.of("", "spi", "internal", "internal.calendar");

    /** Each package with the others that it may use. It names only packages above it, so there is no cycle. */
    private static final List<Map.Entry<String, String>> PACKAGES = List.of(
            entry("", ""),
            entry("spi", ""),
            entry("internal", ""),
            entry("internal.calendar", ""),
            entry("internal.wheel", ""),
            entry("internal.jdbc", ""),
            entry("internal.schema", "internal.jdbc"),
            entry("internal.tables", "internal.wheel internal.jdbc internal.schema"),
            entry("internal.lease", "internal.jdbc internal.schema internal.tables"),
            entry("internal.ledger", "internal.wheel internal.jdbc internal.schema internal.tables internal.lease"),
            entry("internal.series", "internal.wheel internal.jdbc internal.tables internal.ledger"),
            entry(
                    "internal.scheduling",
                    "internal.wheel internal.jdbc internal.schema internal.tables internal.ledger internal.series"),
            entry(
                    "internal.admin",
                    "internal.wheel internal.jdbc internal.schema internal.tables internal.ledger internal.scheduling"),
            entry(
                    "internal.upkeep",
                    "internal.wheel internal.jdbc internal.schema internal.tables internal.lease internal.ledger internal.series"),
            entry("internal.checkpoint", "internal.wheel internal.jdbc internal.schema internal.tables"),
            entry("internal.delivery.once", "internal.lease internal.ledger"),
            entry("internal.delivery", "internal.wheel internal.lease internal.ledger internal.delivery.once"),
            entry(
                    "internal.runtime",
                    "internal.wheel internal.jdbc internal.tables internal.lease internal.ledger internal.upkeep internal.delivery"),
            entry("internal.move", "internal.wheel internal.jdbc internal.schema internal.tables"),
            entry(
                    "internal.tenancy",
                    "internal.wheel internal.jdbc internal.schema internal.tables internal.scheduling internal.admin internal.checkpoint internal.runtime"),
            entry("engine", "internal.jdbc internal.tables internal.runtime internal.move internal.tenancy"),
            entry("pulsar.internal.memory", ""),
            entry("pulsar.internal.presence", ""),
            entry("pulsar.internal.compacted", "pulsar.internal.memory pulsar.internal.presence"),
            entry("pulsar.internal.listener", "pulsar.internal.compacted"),
            entry("pulsar", "pulsar.internal.memory pulsar.internal.compacted pulsar.internal.listener"),
            entry("pulsar.internal.payload", ""),
            entry("pulsar.payload", "pulsar.internal.payload"),
            entry("pulsar.schema", ""),
            entry("pulsar.internal.schema", "pulsar.schema pulsar.internal.payload pulsar.internal.presence"),
            entry("pulsar.internal.publish", "pulsar.internal.payload pulsar.internal.presence"),
            entry("pulsar.publish", "pulsar.internal.publish"),
            entry("pulsar.internal.intake", "pulsar.internal.memory pulsar.internal.payload pulsar.internal.presence"),
            entry("pulsar.intake", "pulsar.internal.memory pulsar.internal.intake"),
            entry("camel.internal.draft", "pulsar.payload pulsar.internal.payload"),
            entry("camel.internal.tls", ""),
            entry(
                    "camel.internal",
                    "engine pulsar pulsar.payload pulsar.publish pulsar.internal.schema camel.internal.draft"),
            entry(
                    "camel",
                    "engine pulsar pulsar.payload pulsar.internal.payload pulsar.schema pulsar.internal.schema"
                            + " pulsar.internal.memory pulsar.internal.presence pulsar.publish camel.internal camel.internal.draft camel.internal.tls"),
            entry("spring.internal.retry", "pulsar.payload pulsar.internal.payload"),
            entry(
                    "spring",
                    "engine pulsar.payload pulsar.internal.payload camel camel.internal.draft spring.internal.retry"),
            entry("spring.integration", "pulsar pulsar.internal.payload camel.internal.draft spring"),
            entry(
                    "spring.internal.annotation",
                    "pulsar.payload pulsar.internal.payload camel camel.internal.draft spring"),
            entry("spring.internal.callbacks", "pulsar.payload pulsar.internal.payload spring"),
            entry(
                    "spring.internal.settings",
                    "pulsar pulsar.payload pulsar.internal.payload pulsar.schema pulsar.publish pulsar.intake camel"),
            entry(
                    "spring.internal.listener",
                    "pulsar pulsar.payload pulsar.internal.payload spring spring.internal.settings"),
            entry("spring.internal.host", "engine internal.tenancy camel spring.internal.settings"),
            entry(
                    "spring.internal.lifecycle",
                    "engine pulsar.internal.schema pulsar.internal.presence pulsar.publish pulsar.intake camel spring spring.internal.settings"),
            entry("spring.internal.health", "engine pulsar.internal.schema pulsar.intake"),
            entry("spring.internal.metrics", "pulsar pulsar.intake spring spring.internal.health"),
            entry("spring.internal.endpoint", "engine pulsar camel spring.internal.health"),
            entry(
                    "spring.autoconfigure",
                    "engine pulsar pulsar.payload pulsar.schema pulsar.internal.schema pulsar.publish pulsar.intake"
                            + " camel spring spring.internal.annotation spring.internal.callbacks"
                            + " spring.internal.settings spring.internal.host spring.internal.lifecycle spring.internal.listener"),
            entry(
                    "spring.actuate",
                    "engine pulsar pulsar.internal.schema pulsar.intake camel spring.autoconfigure"
                            + " spring.internal.health spring.internal.metrics spring.internal.endpoint"),
            entry("spring.internal.aot", "spring spring.internal.endpoint"),
            entry("test.broker", ""),
            entry(
                    "test.internal",
                    "engine pulsar pulsar.internal.compacted pulsar.payload pulsar.internal.payload pulsar.schema pulsar.internal.schema camel spring test.broker"),
            entry("test", "engine pulsar.payload camel test.broker test.internal"));

    /** The one way back: the insides of an API package use its options, listeners and values, which cannot move. */
    private static final Map<String, String> API_OF_INSIDES = Map.of(
            "pulsar.internal.compacted", "pulsar",
            "pulsar.internal.listener", "pulsar",
            "pulsar.internal.payload", "pulsar.payload",
            "pulsar.internal.publish", "pulsar.publish",
            "pulsar.internal.intake", "pulsar.intake",
            "camel.internal", "camel",
            "spring.internal.retry", "spring",
            "test.internal", "test");

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages(ROOT);

    @Test
    void everyPackageIsListedAndNullMarked() {
        assertThat(CLASSES.stream().map(JavaClass::getPackageName).distinct())
                .containsExactlyInAnyOrder(full(PACKAGES.stream().map(Map.Entry::getKey)));
        assertThat(CLASSES.stream().map(JavaClass::getPackage).distinct())
                .allMatch(found -> found.isAnnotatedWith(NullMarked.class));
    }

    @Test
    void eachPackageUsesOnlyWhatItIsGiven() {
        List<String> order = PACKAGES.stream().map(Map.Entry::getKey).toList();
        for (Map.Entry<String, String> one : PACKAGES) {
            List<String> given = List.of(one.getValue().split(" "));
            assertThat(order.subList(0, order.indexOf(one.getKey()) + 1)).containsAll(given);
            String[] forbidden = full(order.stream()
                    .filter(other -> !other.equals(API_OF_INSIDES.get(one.getKey())))
                    .filter(other -> !other.equals(one.getKey()) && !BASE.contains(other) && !given.contains(other)));
            forbid(one.getKey(), forbidden);
        }
    }

    @Test
    void theCoreKnowsNoCamelPulsarOrBoot() {
        for (String core : List.of("", "spi", "internal..", "engine")) {
            forbid(core, "org.apache.camel..", "org.apache.pulsar..", "org.springframework.boot..");
        }
    }

    @Test
    void theCamelModuleNeedsNoSpringContext() {
        for (String plain : List.of("pulsar..", "camel..")) {
            forbid(plain, "org.springframework.boot..", "org.springframework.context..");
        }
        forbid("pulsar..", "org.apache.camel..");
    }

    @Test
    void theWheelIsPureAndOnlyTwoPackagesTouchTheDriver() {
        forbid("internal.wheel", "org.springframework..", "java.util.concurrent..");
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        full(Stream.of("internal.jdbc", "internal.schema", "spring.internal.aot", "test.internal")))
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java\\.sql\\.(Connection|\\w*Statement|ResultSet)|org\\.flywaydb\\..*")
                .check(CLASSES);
    }

    @Test
    void theLoopSeesNoSessionAndExactlyOnceKeepsItsStateToItself() {
        forbid("internal.delivery..", "java.sql..", "javax.sql..", ROOT + ".internal.jdbc", ROOT + ".internal.tables");
        noClasses()
                .that()
                .resideInAPackage(ROOT + ".internal.delivery")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.(StreamPosition|Deduplication|Delivery\\$Stamp)")
                .check(CLASSES);
    }

    @Test
    void messagesEndInOnePlace() {
        assertThat(CLASSES.get(ROOT + ".internal.ledger.RowAccess").getMethods().stream()
                        .filter(method -> method.getName().equals("deleteMessages"))
                        .flatMap(method -> method.getCallsOfSelf().stream())
                        .map(call -> call.getOriginOwner().getSimpleName())
                        .distinct())
                .containsExactlyInAnyOrder("Endings", "PostgresRowAccess");
    }

    @Test
    void aShardHasOneOwner() {
        assertThat(CLASSES.get(ROOT + ".internal.delivery.ShardState").getMethods().stream()
                        .filter(method -> !method.getName().matches("is[A-Z].*|lease|headMs|lastClaim"))
                        .flatMap(method -> method.getCallsOfSelf().stream())
                        .map(call -> call.getOriginOwner().getSimpleName()))
                .containsOnly("DestinationState", "ShardState");
    }

    @Test
    void theInsidesOfPulsarNeverCallTheTypesThatDriveThem() {
        noClasses()
                .that()
                .resideInAPackage(ROOT + ".pulsar.internal..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        ".*\\.(Compacted(Reader|Listener|ConsumerTemplate)|Intake|PulsarPublisher|PayloadEncoder)")
                .check(CLASSES);
    }

    @Test
    void everyWayInBuildsItsMessageThroughTheDraft() {
        noClasses()
                .that()
                .resideInAnyPackage(full(Stream.of(
                        "camel", "camel.internal", "spring", "spring.integration", "spring.internal.annotation")))
                .should()
                .dependOnClassesThat()
                .haveFullyQualifiedName(ROOT + ".DelayedMessage$Builder")
                .check(CLASSES);
    }

    @Test
    void theAutoConfigurationsOnlyWire() {
        assertThat(CLASSES.that(resideInAnyPackage(full(Stream.of("spring.autoconfigure", "spring.actuate")))))
                .filteredOn(JavaClass::isTopLevelClass)
                .extracting(JavaClass::getSimpleName)
                .isNotEmpty()
                .allMatch(name -> name.matches("\\w+Configuration|ConditionalOn\\w+|package-info"));
    }

    @Test
    void theApiOutsideTheCoreShowsNoInternalType() {
        assertThat(CLASSES.that(resideInAnyPackage(full(Stream.of("pulsar..", "camel..", "spring..", "test")))).stream()
                        .filter(type -> !type.getPackageName().matches(".*\\.(internal|autoconfigure|actuate)\\b.*"))
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)
                                || member.getModifiers().contains(JavaModifier.PROTECTED)))
                .isNotEmpty()
                .noneMatch(member ->
                        member.getAllInvolvedRawTypes().stream().anyMatch(resideInAnyPackage(ROOT + "..internal..")));
    }

    /** Each of these serves one feature, which docs/versions.md names. None is on the way of a publish. */
    @Test
    void fourClassesUseTheInsidesOfPulsarsClient() {
        assertThat(CLASSES.stream()
                        .filter(
                                type -> type.getDirectDependenciesFromSelf().stream()
                                        .map(use -> use.getTargetClass().getPackageName())
                                        .anyMatch(
                                                name -> name.matches(
                                                        "org\\.apache\\.pulsar\\.(client\\.impl|shade|common\\.(util|naming|api\\.proto))\\b.*")))
                        .map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrder("ClientInsides", "TopicSchemas", "MarkingDecrypter", "ContextSslFactory");
        forbid("pulsar.internal.publish", "org.apache.pulsar.client.internal..");
    }

    @Test
    void theTestBrokerUsesNoOtherModule() {
        forbid("test.broker", full(BASE.stream()));
    }

    @Test
    void nothingIsDeserializedByJava() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ObjectInputStream.class)
                .check(CLASSES);
    }

    @Test
    void theEnginesInnerPackagesStayOutOfItsSignatures() {
        String[] inner = full(Stream.of("internal.."));
        assertThat(Stream.of(Engine.class, Engine.Builder.class, io.delaywheel.engine.Wheel.class)
                        .flatMap(type -> CLASSES.get(type).getMethods().stream())
                        .filter(method -> method.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(method -> method.getAllInvolvedRawTypes().stream()))
                .isNotEmpty()
                .noneMatch(resideInAnyPackage(inner));
    }

    private static void forbid(String from, String... to) {
        noClasses()
                .that()
                .resideInAnyPackage(full(Stream.of(from)))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(to)
                .check(CLASSES);
    }

    private static String[] full(Stream<String> names) {
        return names.map(name -> name.isEmpty() ? ROOT : ROOT + "." + name).toArray(String[]::new);
    }
}
