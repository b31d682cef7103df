package io.delaywheel.pulsar.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.Timestamp;
import io.delaywheel.DelayId;
import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.Due;
import io.delaywheel.Limits;
import io.delaywheel.Metadata;
import io.delaywheel.Payload;
import io.delaywheel.PayloadSchema;
import io.delaywheel.Receipt;
import io.delaywheel.StoredMessage;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import io.delaywheel.spi.PublishResult;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.BatcherBuilder;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.HashingScheme;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.impl.schema.BytesSchema;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.KeyValueEncodingType;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** What consumers of a real broker get. */
class RepushTest {
    private static final Duration SOON = Duration.ofMillis(50);

    private Wheel wheel;

    public record Order(String id, int cents) {}

    /** Avro needs a class that it can make empty. */
    public static final class Price {
        public int cents = 7;

        @Override
        public String toString() {
            return cents + " cents";
        }
    }

    @BeforeEach
    void start() throws IOException {
        wheel = new Wheel(LocalBroker.shared(), "repush-" + UUID.randomUUID());
        wheel.start();
    }

    @AfterEach
    void stop() throws IOException {
        wheel.close();
    }

    @Test
    void everyKindOfSubscriptionAndAReaderGetTheMessageOnceAndNotEarly() throws Exception {
        List<Consumer<byte[]>> consumers = new ArrayList<>();
        List<CompletableFuture<Message<byte[]>>> firsts = new ArrayList<>();
        for (SubscriptionType type : SubscriptionType.values()) {
            consumers.add(wheel.subscribe(Schema.BYTES, type));
        }
        consumers.forEach(consumer -> firsts.add(consumer.receiveAsync()));
        Reader<byte[]> reader = wheel.client
                .newReader()
                .topic(wheel.to.topic())
                .startMessageId(MessageId.earliest)
                .create();
        firsts.add(reader.readNextAsync());
        List<CompletableFuture<Instant>> arrivals = firsts.stream()
                .map(first -> first.thenApply(unused -> Instant.now()))
                .toList();

        Receipt receipt = wheel.send(wheel.message("a", Duration.ofMillis(1_500)));

        for (int i = 0; i < firsts.size(); i++) {
            assertThat(arrivals.get(i).get(60, TimeUnit.SECONDS)).isAfterOrEqualTo(receipt.due());
            assertThat(firsts.get(i).join().getProperty(DelayId.PROPERTY))
                    .isEqualTo(receipt.id().toString());
        }
        wheel.awaitEmpty();
        wheel.send(wheel.message("end", Duration.ZERO));
        for (Consumer<byte[]> consumer : consumers) {
            assertThat(Wheel.next(consumer).getData()).asString(UTF_8).isEqualTo("end");
        }
        assertThat(reader.readNext(60, TimeUnit.SECONDS).getData())
                .asString(UTF_8)
                .isEqualTo("end");
    }

    static Stream<Arguments> typedValues() {
        Timestamp timestamp = Timestamp.newBuilder().setSeconds(5).build();
        return Stream.of(
                Arguments.of(Schema.STRING, "héllo"),
                Arguments.of(Schema.INT64, 42L),
                Arguments.of(Schema.BOOL, true),
                Arguments.of(Schema.JSON(Order.class), new Order("o1", 250)),
                Arguments.of(Schema.AVRO(Price.class), new Price()),
                Arguments.of(Schema.PROTOBUF(Timestamp.class), timestamp),
                Arguments.of(Schema.PROTOBUF_NATIVE(Timestamp.class), timestamp));
    }

    @ParameterizedTest
    @MethodSource("typedValues")
    <T> void aTypedConsumerThatComesLaterDecodesIt(Schema<T> schema, T value) throws Exception {
        wheel.admin.topics().createSubscription(wheel.to.topic(), "Shared", MessageId.earliest);

        wheel.send(typed(schema, value));
        wheel.awaitEmpty();

        assertThat(wheel.admin.schemas().getSchemaInfo(wheel.to.topic()).getType())
                .isEqualTo(schema.getSchemaInfo().getType());
        assertThat(Wheel.next(wheel.subscribe(schema, SubscriptionType.Shared)).getValue())
                .hasToString(value.toString());
    }

    private <T> DelayedMessage.Builder typed(Schema<T> schema, T value) {
        return DelayedMessage.builder(wheel.to, Due.after(SOON), encoded(schema, value));
    }

    private static <T> Payload encoded(Schema<T> schema, T value) {
        return new Payload(schema.encode(value), PayloadSchemas.of(schema.getSchemaInfo()));
    }

    @Test
    void keysEventTimeAndPropertiesArriveAsIfSentDirectly() throws Exception {
        wheel.retain();

        Receipt receipt = wheel.send(wheel.message("a", SOON)
                .keyBytes(new byte[] {0, -1})
                .orderingKey(new byte[] {7})
                .eventTime(Instant.ofEpochMilli(99))
                .property("p", "v\n"));

        assertThat(wheel.published()).singleElement().satisfies(message -> {
            assertThat(message.getKeyBytes()).containsExactly(0, -1);
            assertThat(message.getOrderingKey()).containsExactly(7);
            assertThat(message.getEventTime()).isEqualTo(99);
            assertThat(message.getProperties())
                    .isEqualTo(Map.of(
                            "p",
                            "v\n",
                            "DELAY_ID",
                            receipt.id().toString(),
                            "DELAY_DUE",
                            "" + receipt.due().toEpochMilli()));
        });
    }

    @Test
    void aScheduledDeleteRemovesItsKeyFromATable() throws Exception {
        try (var table =
                wheel.client.newTableView(Schema.STRING).topic(wheel.to.topic()).create()) {
            wheel.send(typed(Schema.STRING, "1").key("A"));
            await().atMost(Wheel.PATIENCE).until(() -> table.containsKey("A"));

            wheel.send(DelayedMessage.builder(wheel.to, Due.after(SOON), Payload.delete())
                    .key("A"));

            await().atMost(Wheel.PATIENCE).until(table::isEmpty);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, JavaStringHash", "false, Murmur3_32Hash", "true, JavaStringHash", "true, Murmur3_32Hash"})
    void aKeyLandsOnThePartitionOfADirectSend(boolean exactlyOnce, HashingScheme scheme) throws Exception {
        wheel.admin.topics().createPartitionedTopic(wheel.to.topic(), 3);
        wheel.retain();
        wheel.settings = DestinationSettings.DEFAULTS
                .withExactlyOnce(exactlyOnce)
                .withCompression(CompressionType.LZ4)
                .withHashingScheme(scheme);
        wheel.start();
        try (Producer<byte[]> direct = wheel.client
                .newProducer()
                .topic(wheel.to.topic())
                .hashingScheme(scheme)
                .create()) {
            for (int i = 0; i < 12; i++) {
                direct.newMessage().key("k" + i).value(new byte[1]).send();
            }
        }

        wheel.sendNumbers(0, 12, 12);

        List<Message<byte[]>> all = wheel.published();
        assertThat(all).hasSize(24);
        assertThat(all.stream()
                        .map(message -> message.getKey() + message.getTopicName())
                        .distinct())
                .hasSize(12);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void keySharedConsumersEachGetWholeKeysInOrder(boolean exactlyOnce) throws Exception {
        wheel.publishWith(exactlyOnce);
        Map<String, List<Integer>> byConsumerAndKey = new ConcurrentHashMap<>();
        for (String name : List.of("one ", "two ")) {
            wheel.client
                    .newConsumer()
                    .topic(wheel.to.topic())
                    .subscriptionName("s")
                    .subscriptionType(SubscriptionType.Key_Shared)
                    .messageListener((consumer, message) -> byConsumerAndKey
                            .computeIfAbsent(name + message.getKey(), unused -> new CopyOnWriteArrayList<>())
                            .add(Integer.parseInt(new String(message.getData(), UTF_8))))
                    .subscribe();
        }

        wheel.sendNumbers(0, 1_000, 100);

        await().atMost(Wheel.PATIENCE)
                .until(() ->
                        byConsumerAndKey.values().stream().mapToInt(List::size).sum() == 1_000);
        assertThat(byConsumerAndKey)
                .hasSize(100)
                .allSatisfy((key, values) -> assertThat(values).isSorted());
        assertThat(byConsumerAndKey.keySet().stream()
                        .map(key -> key.substring(0, 3))
                        .distinct())
                .hasSize(2);
    }

    @Test
    void aMessageOfAnIncompatibleSchemaIsParkedAndItsKeyGoesOn() throws Exception {
        Consumer<String> consumer = wheel.subscribe(Schema.STRING, SubscriptionType.Exclusive);

        List<Receipt> receipts = wheel.engine()
                .scheduler()
                .scheduleAll(Stream.of(
                                typed(Schema.INT64, 1L),
                                typed(Schema.STRING, "a"),
                                typed(Schema.INT64, 2L),
                                typed(Schema.STRING, "b"))
                        .map(message -> message.key("k").build())
                        .toList());

        assertThat(List.of(Wheel.next(consumer).getValue(), Wheel.next(consumer).getValue()))
                .containsExactly("a", "b");
        wheel.awaitEmpty();
        assertThat(wheel.engine().operations().listParked(wheel.to, null, 10).messages())
                .allSatisfy(parked -> assertThat(parked.parkReason())
                        .contains("IncompatibleSchema", "compatibility strategy")
                        .doesNotContain("{"))
                .extracting(StoredMessage::id)
                .containsExactly(receipts.get(0).id(), receipts.get(2).id());
    }

    /** The release stored such schemas, and its instances may still do so. */
    @ParameterizedTest
    @CsvSource({
        "json, {}, false",
        "json, {}, true",
        "AUTO_CONSUME, '', false",
        "KEY_VALUE, '', false",
        "JSON, {broken, false",
        "JSON, {}, false"
    })
    void aStoredSchemaThatCannotBePublishedIsParkedAlone(String type, String definition, boolean exactlyOnce)
            throws Exception {
        wheel.retain();
        wheel.publishWith(exactlyOnce);
        wheel.engine().operations().pause(wheel.to);
        DelayId bad = wheel.send(typed(Schema.INT64, 1L).key("k")).id();
        new JdbcTemplate(wheel.database).update("UPDATE delay_schema SET content = ?", stored(type, "", definition));
        wheel.send(typed(Schema.STRING, "good").key("k"));

        wheel.engine().operations().resume(wheel.to);

        assertThat(wheel.publishedTexts()).containsExactly("good");
        assertThat(wheel.engine().operations().listParked(wheel.to, null, 10).messages())
                .extracting(StoredMessage::id)
                .containsExactly(bad);
    }

    /** A schema's type, name and definition as a row holds them. */
    private static byte[] stored(String... fields) {
        ByteBuffer out = ByteBuffer.allocate(100);
        for (int i = 0; i < fields.length; i++) {
            out.put((byte) (7 + i)).putInt(fields[i].length()).put(fields[i].getBytes(UTF_8));
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    @ParameterizedTest
    @CsvSource({
        "JSON, ''",
        "AVRO, ''",
        "PROTOBUF, ''",
        "PROTOBUF_NATIVE, ''",
        "STRING, text",
        "INT8, text",
        "INT8, null"
    })
    void theBrokerTooRefusesTheDefinitionsThatASendRefuses(SchemaType type, String definition) {
        SchemaInfo info = SchemaInfo.builder()
                .name("")
                .type(type)
                .schema(definition.getBytes(UTF_8))
                .build();
        Schema<byte[]> schema = new BytesSchema() {
            @Override
            public SchemaInfo getSchemaInfo() {
                return info;
            }
        };

        assertThat(wheel.client.newProducer(schema).topic(wheel.to.topic()).createAsync())
                .failsWithin(Wheel.PATIENCE)
                .withThrowableThat()
                .withMessageContaining(
                        type == SchemaType.PROTOBUF_NATIVE
                                ? "deserialize ProtobufNative Schema failed"
                                : "Invalid schema definition");
    }

    @Test
    void pythonsStringSchemaPassesTheSendAndArrives() throws Exception {
        wheel.retain();
        PayloadSchema python = new PayloadSchema("STRING", "", "null".getBytes(UTF_8), Map.of());

        wheel.send(DelayedMessage.builder(wheel.to, Due.after(SOON), new Payload("a".getBytes(UTF_8), python)));

        assertThat(wheel.publishedTexts()).containsExactly("a");
        assertThat(wheel.admin.schemas().getSchemaInfo(wheel.to.topic()).getType())
                .isEqualTo(SchemaType.STRING);
    }

    @Test
    void aKeyValueSchemaPassesTheSendAndIsRegistered() throws Exception {
        wheel.retain();

        wheel.send(typed(
                Schema.KeyValue(Schema.STRING, Schema.INT64, KeyValueEncodingType.INLINE), new KeyValue<>("a", 1L)));

        assertThat(wheel.published()).hasSize(1);
        assertThat(wheel.admin.schemas().getSchemaInfo(wheel.to.topic()).getType())
                .isEqualTo(SchemaType.KEY_VALUE);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    @Tag("ci")
    void aTopicsOwnSizeLimitParksOnlyWhatIsOverIt(boolean exactlyOnce, boolean acrossKeys) throws Exception {
        wheel.retain();
        wheel.admin.topicPolicies().setMaxMessageSize(wheel.to.topic(), 8 * 1024);
        try (Producer<byte[]> direct =
                wheel.client.newProducer().topic(wheel.to.topic()).create()) {
            await().atMost(Wheel.PATIENCE)
                    .until(() -> direct.sendAsync(new byte[40_000])
                            .handle((id, error) -> error != null)
                            .join());
        }
        List<PublishResult> results = new CopyOnWriteArrayList<>();
        wheel.interception = (messages, real) -> real.apply(messages).whenComplete((own, error) -> results.addAll(own));
        wheel.settings =
                DestinationSettings.DEFAULTS.withExactlyOnce(exactlyOnce).withBatchAcrossKeys(acrossKeys);
        wheel.start();

        wheel.engine()
                .scheduler()
                .scheduleAll(IntStream.range(0, 151)
                        .mapToObj(i -> wheel.message(i + " ".repeat(i == 150 ? 40_000 : 1_000), Duration.ZERO)
                                .key("k")
                                .build())
                        .toList());

        assertThat(wheel.publishedTexts().stream().map(String::trim).filter(text -> !text.isEmpty()))
                .isEqualTo(Wheel.numbers(150));
        assertThat(wheel.engine().operations().listParked(wheel.to, null, 10).messages())
                .hasSize(1);
        assertThat(results).anyMatch(result -> result.reason().contains("Its batch was over"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onATopicThatEnforcesItsSchemaAFirstDeleteLeavesAndAnotherSchemaIsParked(boolean exactlyOnce) throws Exception {
        String namespace = "public/strict-" + UUID.randomUUID();
        wheel.admin.namespaces().createNamespace(namespace);
        wheel.admin.namespaces().setSchemaValidationEnforced(namespace, true);
        try (Wheel strict = new Wheel(LocalBroker.shared(), namespace + "/t")) {
            Consumer<String> consumer = strict.subscribe(Schema.STRING, SubscriptionType.Exclusive);
            strict.publishWith(exactlyOnce);

            strict.send(DelayedMessage.builder(strict.to, Due.after(Duration.ZERO), Payload.delete())
                    .key("k"));
            strict.send(DelayedMessage.builder(strict.to, Due.after(Duration.ZERO), encoded(Schema.INT64, 1L))
                    .key("k"));
            strict.send(DelayedMessage.builder(strict.to, Due.after(Duration.ZERO), encoded(Schema.STRING, "a"))
                    .key("k"));

            assertThat(Wheel.next(consumer).getValue()).isNull();
            assertThat(Wheel.next(consumer).getValue()).isEqualTo("a");
            strict.awaitEmpty();
            assertThat(strict.engine().operations().listParked(null, null, 10).messages())
                    .hasSize(1);
        }
    }

    @Test
    void theLargestMessageArrives() throws Exception {
        wheel.retain();
        byte[] bytes = new byte[Limits.DEFAULT_MESSAGE_BYTES - (int) Metadata.NONE.size()];

        wheel.send(DelayedMessage.builder(wheel.to, Due.after(SOON), Payload.of(bytes)));

        assertThat(wheel.published())
                .singleElement()
                .satisfies(message -> assertThat(message.getData().length).isEqualTo(bytes.length));
    }

    @Test
    void aDestinationThatDoesNotExistYetDelaysNoOtherAndIsServedOnceItDoes() throws Exception {
        String namespace = "public/late-" + UUID.randomUUID();
        DelayId stuck = wheel.send(DelayedMessage.builder(
                        Destination.of(namespace + "/t"), Due.after(Duration.ZERO), Payload.of(new byte[1])))
                .id();
        Consumer<byte[]> healthy = wheel.subscribe(Schema.BYTES, SubscriptionType.Exclusive);
        wheel.send(wheel.message("a", Duration.ofMillis(500)));

        Wheel.next(healthy);
        assertThat(wheel.engine().scheduler().find(stuck))
                .map(StoredMessage::state)
                .contains(StoredMessage.State.PENDING);

        wheel.admin.namespaces().createNamespace(namespace);
        wheel.awaitEmpty();
        assertThat(wheel.admin.topics().getStats(namespace + "/t").getMsgInCounter())
                .isOne();
    }

    @Test
    void aProducerSettingThatWouldBreakAPromiseIsRefused() {
        Map<String, ProducerCustomizer> refused = Map.of(
                "producerName", (to, builder) -> builder.producerName("fixed"),
                "accessMode", (to, builder) -> builder.accessMode(ProducerAccessMode.Exclusive),
                "blockIfQueueFull", (to, builder) -> builder.blockIfQueueFull(true),
                "batcherBuilder", (to, builder) -> builder.batcherBuilder(BatcherBuilder.DEFAULT));

        refused.forEach((setting, customizer) -> {
            try (PulsarPublisher publisher =
                    new PulsarPublisher(() -> wheel.client, to -> DestinationSettings.DEFAULTS, customizer)) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> publisher.validate(wheel.to))
                        .withMessageContaining(setting);
            }
        });
    }

    @Test
    void aRestartWithMessagesOnEveryLevelLosesNone() throws Exception {
        wheel.retain();
        for (int i = 3; i >= 0; i--) {
            wheel.send(wheel.message(
                            "" + i,
                            Duration.parse(
                                    List.of("PT50S", "PT30M", "PT20H", "P400D").get(i)))
                    .key("k"));
        }
        assertThat(List.of("seconds", "minutes", "hours", "days"))
                .allSatisfy(level -> assertThat(
                                new JdbcTemplate(wheel.database).queryForList("SELECT id FROM delay_wheel_" + level))
                        .hasSize(1));

        wheel.clock = Clock.offset(Clock.systemUTC(), Duration.ofDays(401));
        wheel.start();

        assertThat(wheel.publishedTexts()).isEqualTo(Wheel.numbers(4));
    }

    @Test
    @Tag("ci")
    void aBrokerThatIsKilledAndRestartedLosesNone() throws Exception {
        try (LocalBroker broker = LocalBroker.builder().start();
                Wheel own = new Wheel(broker, "restart")) {
            own.retain();
            own.start();
            own.sendNumbers(0, 100, 10);
            own.awaitEmpty();
            own.interception = (messages, real) -> {
                own.interception = (later, unchanged) -> unchanged.apply(later);
                CompletableFuture<List<PublishResult>> underWay = real.apply(messages);
                broker.kill();
                return underWay;
            };
            own.sendNumbers(100, 2_000, 10);
            await().atMost(Wheel.PATIENCE).until(() -> !broker.isRunning());
            own.sendNumbers(2_000, 2_100, 10);

            broker.start();

            assertThat(Set.copyOf(own.publishedTexts())).isEqualTo(Set.copyOf(Wheel.numbers(2_100)));
        }
    }
}
