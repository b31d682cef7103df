package io.delaywheel.checks;

import static io.delaywheel.checks.Samples.MESSAGE;
import static io.delaywheel.checks.Samples.partsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.Scheduler;
import io.delaywheel.StoredMessage;
import io.delaywheel.camel.DelayGateway;
import io.delaywheel.camel.DestinationResolver;
import io.delaywheel.checks.Samples.Pair;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.spi.Deduplication;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.spi.Publisher;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedMessageBuilder;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabase;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** A record that grows keeps its old constructor, so a copy that drops the new component still compiles. */
@Tag("ci")
class CopiesTest {

    @Test
    void theLibraryAndTheSamplesCallOnlyCanonicalConstructors() {
        assertThat(shortConstructorCalls(Product.CLASSES)).isEmpty();
        assertThat(shortConstructorCalls(new ClassFileImporter().importClasses(Samples.class)))
                .isEmpty();
    }

    @Test
    void aCopyThroughAnOldConstructorIsFound() {
        assertThat(shortConstructorCalls(new ClassFileImporter().importClasses(Grown.class)))
                .singleElement()
                .asString()
                .contains("withName");
    }

    public record Grown(String name, int added) {
        public Grown(String name) {
            this(name, 0);
        }

        public Grown withName(String other) {
            return new Grown(other);
        }
    }

    private static Stream<String> shortConstructorCalls(JavaClasses classes) {
        return classes.stream()
                .flatMap(type -> Stream.<JavaCodeUnitAccess<?>>concat(
                        type.getConstructorCallsFromSelf().stream(), type.getConstructorReferencesFromSelf().stream()))
                .filter(call -> call.getTargetOwner().isRecord() && Product.isOpenToUsers(call.getTargetOwner()))
                .filter(call -> !(call.getOrigin().isConstructor()
                        && call.getOriginOwner().equals(call.getTargetOwner())))
                .filter(call -> call.getTarget().getRawParameterTypes().size()
                        < call.getTargetOwner().reflect().getRecordComponents().length)
                .map(JavaCodeUnitAccess::getDescription);
    }

    @TestFactory
    Stream<DynamicTest> aFullSampleHasNoComponentAtItsDefault() {
        return Samples.PAIRS.stream()
                .map(pair -> dynamicTest(
                        pair.full().getClass().getSimpleName(),
                        () -> assertThat(everyPartOf(pair.full()))
                                .allSatisfy((name, value) -> assertThat(value)
                                        .as(name)
                                        .isNotEqualTo(partsOf(pair.plain()).get(name)))));
    }

    private static Map<String, Object> everyPartOf(Object full) {
        Map<String, Object> parts = partsOf(full);
        if (full instanceof DelayedMessage) {
            parts.put("repeat", Samples.SERIES.repeat());
        }
        return parts;
    }

    static Stream<DelayedMessage> messages() {
        return Stream.of(MESSAGE, Samples.SERIES);
    }

    @Test
    void everyRecordWithABuilderOrAWithMethodHasASample() {
        Stream<Class<?>> copied = Product.CLASSES.stream()
                .filter(type -> type.isRecord() && Product.isOpenToUsers(type))
                .<Class<?>>map(JavaClass::reflect)
                .filter(type -> withMethods(type).findAny().isPresent()
                        || ClassUtils.hasAtLeastOneMethodWithName(type, "builder"));

        assertThat(copied)
                .isNotEmpty()
                .isSubsetOf(Samples.PAIRS.stream()
                        .<Class<?>>map(pair -> pair.full().getClass())
                        .toList());
    }

    @TestFactory
    Stream<DynamicTest> aWithMethodChangesWhatItNamesAndCarriesTheRest() {
        return Samples.PAIRS.stream()
                .flatMap(pair -> withMethods(pair.full().getClass())
                        .map(method -> dynamicTest(method.toString(), () -> {
                            assertSets(method, pair, pair.plain());
                            assertSets(method, pair, pair.full());
                        })));
    }

    private static Stream<Method> withMethods(Class<?> type) {
        return Stream.of(type.getMethods())
                .filter(method -> method.getName().matches("with[A-Z].*") && method.getReturnType() == type);
    }

    private static void assertSets(Method with, Pair pair, Object before) {
        List<String> names = with.getParameterCount() == 1
                ? List.of(StringUtils.uncapitalize(with.getName().substring("with".length())))
                : Stream.of(with.getParameters()).map(Parameter::getName).toList();
        Map<String, Object> full = partsOf(pair.full());
        Map<String, Object> expected = partsOf(before);
        names.forEach(name -> expected.put(name, full.get(name)));

        Object after = ReflectionUtils.invokeMethod(
                with, before, names.stream().map(full::get).toArray());

        assertThat(partsOf(after)).as(with.getName()).containsExactlyInAnyOrderEntriesOf(expected);
    }

    @Test
    void theBuilderOfSettingsSetsEveryComponent() {
        assertThat(fill(EngineSettings.builder(), partsOf(Samples.SETTINGS)).build())
                .isEqualTo(Samples.SETTINGS);
    }

    @ParameterizedTest
    @MethodSource("messages")
    void theBuilderOfAMessageSetsEveryComponent(DelayedMessage message) {
        DelayedMessage.Builder builder = DelayedMessage.builder(message.to(), message.due(), message.payload());

        assertThat(fill(builder, optionalParts(message)).build()).isEqualTo(message);
    }

    @ParameterizedTest
    @MethodSource("messages")
    void theTemplatesBuilderSetsEveryComponent(DelayedMessage message) {
        DelayGateway unused = new DelayGateway(Mockito.mock(Scheduler.class));
        DelayedMessageBuilder builder = new DelayTemplate(
                        unused, new PayloadEncoder(), new DestinationResolver(Destination.DEFAULT_NAMESPACE))
                .message(message.payload().bytes())
                .to(message.to().topic());
        if (message.repeat() == null) {
            builder.at(Samples.DUE);
        }

        assertThat(fill(builder, optionalParts(message)).build()).isEqualTo(message);
    }

    private static Map<String, Object> optionalParts(DelayedMessage message) {
        Map<String, Object> parts = partsOf(message);
        parts.putAll(partsOf(message.metadata()));
        parts.keySet().removeAll(Set.of("to", "due", "payload", "metadata", "key", "binaryKey"));
        parts.values().removeIf(Objects::isNull);
        parts.put("keyBytes", Base64.getDecoder().decode(message.metadata().key()));
        return parts;
    }

    private static <B> B fill(B builder, Map<String, Object> parts) {
        parts.forEach((name, value) -> {
            Method setter = Stream.of(builder.getClass().getMethods())
                    .filter(method -> method.getName().equals(name)
                            && method.getParameterCount() == 1
                            && ClassUtils.isAssignableValue(method.getParameterTypes()[0], value))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError(builder.getClass().getName() + " cannot set " + name));
            ReflectionUtils.invokeMethod(setter, builder, value);
        });
        return builder;
    }

    /** These are the static methods, of any visibility, that take a form of a message and at most a map, and return that form. */
    @TestFactory
    Stream<DynamicTest> aMethodThatChangesThePropertiesOfAMessageCarriesTheRest() {
        List<DynamicTest> tests = Samples.MESSAGES.stream()
                .flatMap(sample -> copiersOf(sample.getClass())
                        .map(method -> dynamicTest(method.toString(), () -> {
                            ReflectionUtils.makeAccessible(method);
                            Object[] arguments = Stream.of(method.getParameterTypes())
                                    .map(type -> type == Map.class ? Map.of("added", "value") : sample)
                                    .toArray();

                            assertThat(method.invoke(null, arguments))
                                    .usingRecursiveComparison()
                                    .ignoringFieldsMatchingRegexes("(metadata\\.)?properties")
                                    .isEqualTo(sample);
                        })))
                .toList();
        assertThat(tests).isNotEmpty();
        return tests.stream();
    }

    private static Stream<Method> copiersOf(Class<?> form) {
        return Product.CLASSES.get(form).getMethodsWithReturnTypeOfSelf().stream()
                .map(JavaMethod::reflect)
                .filter(method -> Modifier.isStatic(method.getModifiers()))
                .filter(method -> Stream.of(method.getParameterTypes())
                        .filter(type -> type != Map.class)
                        .toList()
                        .equals(List.of(form)));
    }

    @ParameterizedTest(name = "exactly once: {0}")
    @ValueSource(booleans = {false, true})
    void aMessageIsFoundAndDeliveredWithEveryComponentThatTheseFormsHave(boolean exactlyOnce) {
        EmbeddedDatabase database = new EmbeddedDatabaseBuilder()
                .setType(EmbeddedDatabaseType.H2)
                .generateUniqueName(true)
                .build();
        Recorder recorder = new Recorder(exactlyOnce, new ArrayList<>());
        try (Engine engine = Engine.builder(database)
                .publisher(recorder)
                .clock(Clock.fixed(Samples.DUE, ZoneOffset.UTC))
                .open()) {
            StoredMessage found = engine.scheduler()
                    .find(engine.scheduler().schedule(MESSAGE).id())
                    .orElseThrow();
            engine.step();

            assertCarriesTheMessage(found);
            assertCarriesTheMessage(recorder.published().get(0));
            assertThat(recorder.published().get(0).stamp() != null).isEqualTo(exactlyOnce);
        } finally {
            database.shutdown();
        }
    }

    private static void assertCarriesTheMessage(Record form) {
        Map<String, Object> shared = partsOf(MESSAGE);
        shared.put("due", Samples.DUE);
        // A delivery has the word for whether it was attempted before.
        shared.remove("repeat");
        shared.keySet().retainAll(partsOf(form).keySet());
        assertThat(partsOf(form)).containsAllEntriesOf(shared);
    }

    private record Recorder(boolean exactlyOnce, List<Delivery> published) implements Publisher, Deduplication {
        @Override
        public CompletableFuture<List<PublishResult>> publish(
                Destination to, List<Delivery> messages, BooleanSupplier owned) {
            published.addAll(messages);
            return CompletableFuture.completedFuture(Collections.nCopies(messages.size(), PublishResult.ACKNOWLEDGED));
        }

        @Override
        public Optional<Deduplication> deduplication(Destination to) {
            return exactlyOnce ? Optional.of(this) : Optional.empty();
        }

        @Override
        public int partition(Delivery message, int shard) {
            return -1;
        }

        @Override
        public CompletableFuture<Long> open(String producer, long epoch, BooleanSupplier owned) {
            return CompletableFuture.completedFuture(-1L);
        }

        @Override
        public void release(String producer) {}
    }
}
