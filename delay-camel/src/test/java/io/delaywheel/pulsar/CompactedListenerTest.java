package io.delaywheel.pulsar;

import static io.delaywheel.pulsar.CompactedTopic.CLIENT;
import static io.delaywheel.pulsar.CompactedTopic.spell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

@Timeout(120)
class CompactedListenerTest {

    private static final Duration LONG = Duration.ofSeconds(30);

    private final CompactedConsumerTemplate template = new CompactedConsumerTemplate(
            CLIENT, CompactedOptions.defaults().withBatchSize(2).withFirstBackoff(Duration.ofMillis(20)));
    private final List<String> heard = new CopyOnWriteArrayList<>();

    @AfterEach
    void stopListeners() {
        template.close();
    }

    @Test
    void signalsOnceWhenItHasCaughtUpAndGoesOn() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "A=2", "A=3", "B=4", "C=5");
            CompactedListener listener =
                    template.listen(topic.name, Schema.STRING, List.of("old"), new CompactedHandler<>() {
                        @Override
                        public void onUpdate(Update<String> update) {
                            heard.add(spell(update));
                        }

                        @Override
                        public void onCaughtUp() {
                            heard.add("caught up");
                        }
                    });
            assertThat(listener.awaitCaughtUp(LONG)).isTrue();
            assertThat(heard).containsExactly("A=3", "B=4", "C=5", "old=", "caught up");

            heard.clear();
            topic.write("B=");
            await().untilAsserted(() -> assertThat(heard).containsExactly("B="));
        }
    }

    @Test
    void catchesUpWithAnEmptyTopic() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            assertThat(template.listen(topic.name, Schema.STRING, update -> {}).awaitCaughtUp(LONG))
                    .isTrue();
        }
    }

    @Test
    void retriesAKeyWithItsThenLatestValueWhileOthersGoOn() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1", "C=1");
            template.listen(topic.name, Schema.STRING, update -> {
                heard.add(spell(update));
                if (spell(update).equals("A=1")) {
                    if (heard.stream().filter("A=1"::equals).count() == 2) {
                        topic.write("A=2");
                    }
                    throw new IllegalStateException("not now");
                }
            });
            await().until(() -> heard.contains("A=2"));
            assertThat(heard).containsExactly("A=1", "B=1", "C=1", "A=1", "A=2");
            assertThat(template.count(CompactedCount.HANDLER_FAILURES)).isEqualTo(2);
        }
    }

    @Test
    void anInterruptFlagThatOneCallSetsDoesNotReachTheNext() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1", "C=1");

            template.listen(topic.name, Schema.STRING, update -> {
                heard.add(update.key() + " " + Thread.currentThread().isInterrupted());
                Thread.currentThread().interrupt();
            });

            await().untilAsserted(() -> assertThat(heard).containsExactly("A false", "B false", "C false"));
        }
    }

    @Test
    void outlivesAnErrorOfItsSchemaAndOfItsFailureCallback() throws Exception {
        AtomicBoolean first = new AtomicBoolean(true);
        Schema<String> failingOnce = decodingAfter(text -> {
            if (first.getAndSet(false)) {
                throw new OutOfMemoryError("planted");
            }
        });
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1");

            template.listen(topic.name, failingOnce, new CompactedHandler<>() {
                @Override
                public void onUpdate(Update<String> update) {
                    heard.add(update.key());
                }

                @Override
                public void onUndecodable(Update<String> update) {
                    heard.add(update.key());
                }

                @Override
                public void onReadFailure(RuntimeException failure) {
                    throw new AssertionError("planted");
                }
            });

            await().atMost(LONG).untilAsserted(() -> assertThat(heard).containsExactly("A", "B"));
            assertThat(first).isFalse();
        }
    }

    /** A schema of strings that first runs some code, and throws whatever that throws. */
    private static Schema<String> decodingAfter(ThrowingConsumer<String> code) {
        return new Schema<>() {
            @Override
            public String decode(byte[] bytes) {
                String text = Schema.STRING.decode(bytes);
                try {
                    code.accept(text);
                } catch (Throwable e) {
                    throw CompactedListenerTest.<RuntimeException>undeclared(e);
                }
                return text;
            }

            @Override
            public byte[] encode(String text) {
                return Schema.STRING.encode(text);
            }

            @Override
            public SchemaInfo getSchemaInfo() {
                return Schema.STRING.getSchemaInfo();
            }

            @Override
            public Schema<String> clone() {
                return this;
            }
        };
    }

    @SuppressWarnings("unchecked")
    private static <E extends Throwable> RuntimeException undeclared(Throwable failure) throws E {
        throw (E) failure;
    }

    /** Listens with a schema that runs some code for the value "bad". */
    private CompactedListener listenWithBadValue(CompactedTopic topic, Executable code) {
        Schema<String> schema = decodingAfter(text -> {
            if (text.equals("bad")) {
                code.execute();
            }
        });
        return template.listen(topic.name, schema, new CompactedHandler<>() {
            @Override
            public void onUpdate(Update<String> update) {
                heard.add(spell(update));
            }

            @Override
            public void onUndecodable(Update<String> update) {
                heard.add(update.key() + " does not decode");
            }

            @Override
            public void onReadFailure(RuntimeException failure) {
                heard.add(failure.toString());
            }
        });
    }

    static List<Throwable> schemaFailures() {
        return List.of(new IOException("planted"), new Error("planted"), new NoClassDefFoundError("planted"));
    }

    @ParameterizedTest
    @MethodSource("schemaFailures")
    void aValueForWhichTheSchemaAlwaysThrowsIsUndecodable(Throwable failure) throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=bad", "C=1");

            listenWithBadValue(topic, () -> {
                throw failure;
            });

            await().atMost(LONG)
                    .untilAsserted(() -> assertThat(heard).containsExactly("A=1", "B does not decode", "C=1"));
        }
    }

    @Test
    void aDecodeThatBlocksIsInterruptedAndItsValueIsUndecodable() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=bad", "C=1");

            listenWithBadValue(topic, () -> new CountDownLatch(1).await()).limitCallsTo(Duration.ofSeconds(1));

            await().atMost(LONG)
                    .untilAsserted(() -> assertThat(heard).containsExactly("A=1", "B does not decode", "C=1"));
        }
    }

    @Test
    @Tag("ci")
    void aDecodeThatIgnoresTheInterruptIsLeftBehindAndItsLateValueIsDropped() throws Exception {
        CompletableFuture<Void> released = new CompletableFuture<>();
        CompletableFuture<Thread> blocked = new CompletableFuture<>();
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=bad", "C=1");
            listenWithBadValue(topic, () -> {
                        blocked.complete(Thread.currentThread());
                        released.join();
                    })
                    .limitCallsTo(Duration.ofSeconds(1));
            await().atMost(LONG).until(() -> heard.contains("C=1"));
            topic.write("B=2");
            await().atMost(LONG).until(() -> heard.contains("B=2"));

            released.complete(null);
            await().atMost(LONG).until(() -> !blocked.join().isAlive());
            topic.write("D=1");

            await().atMost(LONG)
                    .untilAsserted(
                            () -> assertThat(heard).containsExactly("A=1", "B does not decode", "C=1", "B=2", "D=1"));
        } finally {
            released.complete(null);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("ci")
    void aCloseEndsWhileADecodeBlocks(boolean listening) throws Exception {
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        Schema<String> schema = decodingAfter(text -> {
            entered.complete(null);
            released.join();
        });
        var impatient = new CompactedConsumerTemplate(
                CLIENT, CompactedOptions.defaults().withTimeout(Duration.ofSeconds(3)));
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1");
            if (listening) {
                impatient.listen(topic.name, schema, update -> heard.add(spell(update)));
            } else {
                new Thread(new FutureTask<>(() -> impatient.open(topic.name, schema))).start();
            }
            assertThat(entered).succeedsWithin(LONG);

            assertThat(CompletableFuture.runAsync(impatient::close)).succeedsWithin(LONG);

            released.complete(null);
            await().atMost(LONG).until(() -> topic.subscriptions().isEmpty());
            assertThat(heard).isEmpty();
        } finally {
            released.complete(null);
            impatient.close();
        }
    }

    @Test
    void aCallThatBlocksIsInterruptedAndItsKeyRetried() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1");

            template.listen(topic.name, Schema.STRING, update -> {
                        heard.add(spell(update));
                        if (heard.size() == 1) {
                            new CountDownLatch(1).await();
                        }
                    })
                    .limitCallsTo(Duration.ofSeconds(1));

            await().atMost(LONG).untilAsserted(() -> assertThat(heard).containsExactly("A=1", "B=1", "A=1"));
        }
    }

    @Test
    void aCallThatIgnoresTheInterruptHoldsUpOnlyItsOwnKey() throws Exception {
        CompletableFuture<Void> released = new CompletableFuture<>();
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1");
            template.listen(topic.name, Schema.STRING, update -> {
                        if (spell(update).equals("A=1")) {
                            released.join();
                        }
                        heard.add(spell(update));
                    })
                    .limitCallsTo(Duration.ofSeconds(1));
            await().atMost(LONG).until(() -> heard.contains("B=1"));
            topic.write("A=2", "C=1");
            await().atMost(LONG).until(() -> heard.contains("C=1"));

            released.complete(null);

            await().atMost(LONG).untilAsserted(() -> assertThat(heard).containsExactly("B=1", "C=1", "A=1", "A=2"));
        } finally {
            released.complete(null);
        }
    }

    @Test
    void retriesADelete() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            template.listen(topic.name, Schema.STRING, List.of("A"), update -> {
                heard.add(spell(update));
                if (heard.size() == 1) {
                    throw new AssertionError("not now");
                }
            });
            await().untilAsserted(() -> assertThat(heard).containsExactly("A=", "A="));
        }
    }

    @Test
    void reportsAValueThatDecodesToNothingAndGoesOn() throws Exception {
        String topic = "parcels-" + UUID.randomUUID();
        CompactedListener listener = template.listen(topic, Schema.JSON(Parcel.class), new CompactedHandler<>() {
            @Override
            public void onUpdate(Update<Parcel> update) {
                heard.add(update.key() + "=" + update.value().grams());
            }

            @Override
            public void onUndecodable(Update<Parcel> update) {
                heard.add(update.key() + " does not decode");
            }
        });
        assertThat(listener.awaitCaughtUp(LONG)).isTrue();
        try (Producer<byte[]> producer = CLIENT.newProducer().topic(topic).create()) {
            producer.newMessage().key("A").value("null".getBytes(UTF_8)).send();
            producer.newMessage()
                    .key("B")
                    .value("{\"grams\": 5}".getBytes(UTF_8))
                    .send();
        }
        await().untilAsserted(() -> assertThat(heard).containsExactly("A does not decode", "B=5"));
    }

    public record Parcel(int grams) {}

    @Test
    void retriesManyKeysWithoutFloodingTheLog() throws Exception {
        Logger log = (Logger) LoggerFactory.getLogger(CompactedListener.class);
        ListAppender<ILoggingEvent> events = new ListAppender<>();
        events.start();
        log.addAppender(events);
        try (CompactedTopic topic = CompactedTopic.of(0, true)) {
            String[] writes = IntStream.range(0, 100).mapToObj(i -> i + "=1").toArray(String[]::new);
            topic.write(writes);
            Set<String> tried = new HashSet<>();
            CompactedListener listener = template.listen(topic.name, Schema.STRING, update -> {
                if (tried.add(update.key())) {
                    throw new IllegalStateException("not now");
                }
                heard.add(spell(update));
            });
            await().atMost(LONG).untilAsserted(() -> assertThat(heard).containsExactlyInAnyOrder(writes));
            listener.close();

            assertThat(template.count(CompactedCount.HANDLER_FAILURES)).isEqualTo(100);
            assertThat(events.list)
                    .filteredOn(event -> event.getLevel().equals(Level.WARN))
                    .hasSize(10);
        } finally {
            log.detachAppender(events);
        }
    }

    @Test
    void aStopWaitsForTheCallInProgressAndMakesNoOther() throws Exception {
        try (CompactedTopic topic = CompactedTopic.plain()) {
            topic.write("A=1", "B=1");
            CountDownLatch entered = new CountDownLatch(1);
            CountDownLatch proceed = new CountDownLatch(1);
            CompactedListener listener = template.listen(topic.name, Schema.STRING, update -> {
                entered.countDown();
                proceed.await();
                heard.add(spell(update));
            });
            assertThat(entered.await(30, SECONDS)).isTrue();

            CompletableFuture<Void> closing = CompletableFuture.runAsync(listener::close);
            await().until(() -> topic.subscriptions().isEmpty());
            assertThat(closing).isNotDone();
            proceed.countDown();
            closing.get(30, SECONDS);

            assertThat(heard).containsExactly("A=1");
            assertThat(listener.awaitCaughtUp(LONG)).isFalse();
        }
    }
}
