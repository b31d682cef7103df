package io.delaywheel.pulsar.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Payload;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Customizers and interceptors that misbehave. */
class ProducerCodeTest {

    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final AtomicBoolean first = new AtomicBoolean(true);
    private Wheel wheel;

    enum Hook {
        CUSTOMIZER,
        BEFORE_SEND,
        ELIGIBLE_AT_ACKNOWLEDGEMENT,
        ACKNOWLEDGEMENT
    }

    @BeforeEach
    void start() throws Exception {
        wheel = new Wheel(LocalBroker.shared(), "hooked-" + UUID.randomUUID());
        wheel.retain();
    }

    @AfterEach
    void stop() throws Exception {
        released.complete(null);
        wheel.close();
    }

    @SuppressWarnings("rawtypes")
    private record Interceptor(Predicate<Message<?>> wanted, Runnable beforeSend, Consumer<Message<?>> acknowledged)
            implements ProducerInterceptor {
        Interceptor(Runnable beforeSend, Consumer<Message<?>> acknowledged) {
            this(message -> true, beforeSend, acknowledged);
        }

        @Override
        public boolean eligible(Message message) {
            return wanted.test(message);
        }

        @Override
        public Message beforeSend(Producer producer, Message message) {
            beforeSend.run();
            return message;
        }

        @Override
        public void onSendAcknowledgement(Producer producer, Message message, MessageId id, Throwable error) {
            acknowledged.accept(message);
        }

        @Override
        public void close() {}
    }

    private void startWith(Hook hook, Destination hooked, Runnable code) {
        wheel.customizer = (to, builder) -> {
            if (to.equals(hooked)) {
                switch (hook) {
                    case CUSTOMIZER -> code.run();
                    case BEFORE_SEND -> builder.intercept(new Interceptor(code, message -> {}));
                    case ELIGIBLE_AT_ACKNOWLEDGEMENT -> {
                        AtomicBoolean sent = new AtomicBoolean();
                        builder.intercept(new Interceptor(
                                message -> {
                                    if (sent.get()) {
                                        code.run();
                                    }
                                    return true;
                                },
                                () -> sent.set(true),
                                message -> {}));
                    }
                    case ACKNOWLEDGEMENT -> builder.intercept(new Interceptor(() -> {}, message -> code.run()));
                }
            }
        };
        wheel.start();
    }

    @ParameterizedTest
    @EnumSource
    void codeThatInterruptsAndThrowsAnErrorStopsNothing(Hook hook) throws Exception {
        startWith(hook, wheel.to, () -> {
            Thread.currentThread().interrupt();
            if (first.getAndSet(false)) {
                throw new NoClassDefFoundError("planted");
            }
        });

        wheel.sendNumbers(0, 20, 1);

        assertThat(wheel.publishedTexts()).isEqualTo(Wheel.numbers(20));
    }

    @ParameterizedTest
    @EnumSource
    @Tag("ci")
    void codeThatBlocksForOneDestinationStopsNoOther(Hook hook) throws Exception {
        Destination blocked = Destination.of("blocked-" + UUID.randomUUID());
        startWith(hook, blocked, () -> {
            first.set(false);
            released.join();
        });
        var consumer = wheel.subscribe(Schema.BYTES, SubscriptionType.Shared);
        wheel.send(DelayedMessage.builder(blocked, Due.after(Duration.ZERO), Payload.of(new byte[1])));
        await().atMost(Wheel.PATIENCE).untilFalse(first);

        wheel.send(wheel.message("healthy", Duration.ZERO));

        assertThat(Wheel.next(consumer).getData()).asString().isEqualTo("healthy");
    }

    @ParameterizedTest
    @CsvSource({"CUSTOMIZER, false", "BEFORE_SEND, true"})
    @Tag("ci")
    void aDestinationGoesOnWithoutACallThatNeverReturns(Hook hook, boolean exactlyOnce) throws Exception {
        wheel.settings =
                DestinationSettings.DEFAULTS.withExactlyOnce(exactlyOnce).withSendTimeout(Duration.ofSeconds(10));
        startWith(hook, wheel.to, () -> {
            if (first.getAndSet(false)) {
                released.join();
            }
        });

        wheel.sendNumbers(0, 20, 1);

        assertThat(wheel.publishedTexts()).isEqualTo(Wheel.numbers(20));
    }

    @Test
    void anInterceptorHearsEachAcknowledgementWithItsMessage() throws Exception {
        List<String> acknowledged = new CopyOnWriteArrayList<>();
        wheel.customizer = (to, builder) ->
                builder.intercept(new Interceptor(() -> {}, message -> acknowledged.add(message.getProperty("n"))));
        wheel.start();

        Wheel.numbers(20)
                .forEach(
                        n -> wheel.send(wheel.message(n, Duration.ZERO).key("k").property("n", n)));
        wheel.awaitEmpty();

        await().untilAsserted(() -> assertThat(acknowledged).isEqualTo(Wheel.numbers(20)));
    }

    @Test
    @Tag("ci")
    void aCustomizerThatBlocksOnOnePartitionLeavesNoProducerOpenOnAnother() throws Exception {
        deliversDespiteOnSecondPartition(released::join);
    }

    @Test
    void aCustomizerThatThrowsOnOnePartitionLeavesNoProducerOpenOnAnother() throws Exception {
        deliversDespiteOnSecondPartition(() -> {
            throw new IllegalStateException("planted");
        });
    }

    /** A named producer that stayed open would refuse its successor, and its shard would never deliver. */
    private void deliversDespiteOnSecondPartition(Runnable code) throws Exception {
        try (Wheel parted = new Wheel(LocalBroker.shared(), "parted-" + UUID.randomUUID())) {
            parted.admin.topics().createPartitionedTopic(parted.to.topic(), 2);
            parted.retain();
            parted.settings =
                    DestinationSettings.DEFAULTS.withExactlyOnce(true).withSendTimeout(Duration.ofSeconds(10));
            AtomicInteger calls = new AtomicInteger();
            parted.customizer = (to, builder) -> {
                // The first call is for the nameless producer that tries the topic.
                if (calls.incrementAndGet() == 3) {
                    code.run();
                }
            };
            parted.start();

            parted.sendNumbers(0, 20, 1);

            assertThat(parted.publishedTexts()).isEqualTo(Wheel.numbers(20));
            released.complete(null);
        }
    }

    @Test
    void anInterceptorIsCalledOnlyForTheMessagesThatItFindsEligible() throws Exception {
        AtomicInteger sends = new AtomicInteger();
        List<String> acknowledged = new CopyOnWriteArrayList<>();
        wheel.customizer = (to, builder) -> builder.intercept(new Interceptor(
                message -> message.getProperty("n").equals("2"),
                sends::incrementAndGet,
                message -> acknowledged.add(message.getProperty("n"))));
        wheel.start();

        Wheel.numbers(3)
                .forEach(
                        n -> wheel.send(wheel.message(n, Duration.ZERO).key("k").property("n", n)));
        wheel.awaitEmpty();

        await().untilAsserted(() -> assertThat(acknowledged).containsExactly("2"));
        assertThat(sends).hasValue(1);
    }

    @Test
    @Tag("ci")
    void anInterceptorThatBlocksForOneDestinationStillHearsOfAnother() {
        Destination blocked = Destination.of("blocked-" + UUID.randomUUID());
        CompletableFuture<Void> heard = new CompletableFuture<>();
        wheel.customizer = (to, builder) -> builder.intercept(new Interceptor(() -> {}, message -> {
            if (to.equals(blocked)) {
                first.set(false);
                released.join();
            } else {
                heard.complete(null);
            }
        }));
        wheel.start();
        wheel.send(DelayedMessage.builder(blocked, Due.after(Duration.ZERO), Payload.of(new byte[1])));
        await().atMost(Wheel.PATIENCE).untilFalse(first);

        wheel.send(wheel.message("healthy", Duration.ZERO));

        assertThat(heard).succeedsWithin(Wheel.PATIENCE);
    }
}
