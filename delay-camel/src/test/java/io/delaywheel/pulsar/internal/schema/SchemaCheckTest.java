package io.delaywheel.pulsar.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.delaywheel.Destination;
import io.delaywheel.Payload;
import io.delaywheel.pulsar.internal.payload.PayloadSchemas;
import io.delaywheel.pulsar.schema.SchemaCheckMode;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.policies.data.SchemaCompatibilityStrategy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SchemaCheckTest {

    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String ENFORCED = "enforced";

    private static PulsarClient client;
    private static PulsarAdmin admin;

    private final Instant inAMonth = Instant.now().plus(Duration.ofDays(30));

    public record Plain(String id) {}

    public record WithText(String id, String note) {}

    public record WithCount(String id, int count) {}

    public record WithLongCount(String id, long count) {}

    public record WithTextCount(String id, String count) {}

    public record WithNumberNote(String id, Integer note) {}

    @BeforeAll
    static void connect() throws Exception {
        client = PulsarClient.builder()
                .serviceUrl(LocalBroker.shared().serviceUrl())
                .build();
        admin = PulsarAdmin.builder()
                .serviceHttpUrl(LocalBroker.shared().adminUrl())
                .build();
        for (String strategy : List.of("FULL", "BACKWARD", "FORWARD", "ALWAYS_COMPATIBLE")) {
            admin.namespaces().createNamespace(namespace(strategy));
            admin.namespaces()
                    .setSchemaCompatibilityStrategy(namespace(strategy), SchemaCompatibilityStrategy.valueOf(strategy));
        }
        admin.namespaces().createNamespace(namespace(ENFORCED));
        admin.namespaces().setSchemaValidationEnforced(namespace(ENFORCED), true);
    }

    @AfterAll
    static void disconnect() throws Exception {
        client.close();
        admin.close();
    }

    private static String namespace(String kind) {
        return "public/schema-check-" + kind;
    }

    private static Destination topic(String kind, Schema<?>... versions) throws Exception {
        Destination to = Destination.of(namespace(kind) + "/" + UUID.randomUUID());
        for (Schema<?> version : versions) {
            produce(to, version);
        }
        return to;
    }

    private static void produce(Destination to, Schema<?> schema) throws PulsarClientException {
        client.newProducer(schema).topic(to.topic()).create().close();
    }

    private static Payload payload(Schema<?> schema) {
        return new Payload(new byte[0], PayloadSchemas.of(schema.getSchemaInfo()));
    }

    private static SchemaVerdict verdict(Destination to, Schema<?> schema, SchemaCheckMode mode) throws Exception {
        return SchemaVerdict.of(new TopicSchemas(client, to), payload(schema).schema(), mode);
    }

    static Stream<Arguments> changes() {
        Schema<?> plain = Schema.JSON(Plain.class);
        Schema<?> counted = Schema.JSON(WithCount.class);
        return Stream.of(
                arguments("FULL", plain, plain, false),
                arguments("FULL", plain, Schema.JSON(WithText.class), false),
                arguments("FULL", plain, counted, true),
                arguments("FULL", counted, plain, true),
                arguments("FULL", counted, Schema.JSON(WithLongCount.class), true),
                arguments("FULL", counted, Schema.JSON(WithTextCount.class), true),
                arguments("FULL", plain, Schema.AVRO(Plain.class), true),
                arguments("FULL", Schema.AVRO(Plain.class), Schema.AVRO(WithText.class), false),
                arguments("FULL", Schema.AVRO(Plain.class), Schema.AVRO(WithCount.class), true),
                arguments("FULL", Schema.STRING, Schema.STRING, false),
                arguments("FULL", Schema.STRING, Schema.INT32, true),
                arguments("FULL", Schema.BOOL, Schema.STRING, true),
                arguments("FULL", plain, Schema.BYTES, false),
                arguments("FULL", pair(plain), pair(Schema.JSON(WithText.class)), false),
                arguments("FULL", pair(plain), pair(counted), true),
                arguments("BACKWARD", counted, plain, false),
                arguments("BACKWARD", plain, counted, true),
                arguments("FORWARD", plain, counted, false),
                arguments("FORWARD", counted, plain, true),
                arguments("ALWAYS_COMPATIBLE", plain, counted, false),
                arguments("ALWAYS_COMPATIBLE", plain, Schema.STRING, false),
                arguments(ENFORCED, plain, Schema.BYTES, true));
    }

    private static Schema<?> pair(Schema<?> value) {
        return Schema.KeyValue(Schema.STRING, value);
    }

    @ParameterizedTest
    @MethodSource("changes")
    @Tag("ci")
    void theVerdictIsTheBrokersOwnAndRegistersNothing(String kind, Schema<?> had, Schema<?> sent, boolean refused)
            throws Exception {
        Destination to = topic(kind, had);
        SchemaCheckMode mode = kind.endsWith("WARD") ? SchemaCheckMode.valueOf(kind) : SchemaCheckMode.FULL;

        SchemaVerdict verdict = verdict(to, sent, mode);

        assertThat(verdict.refusal() != null).as("refused by the check").isEqualTo(refused);
        assertThat(admin.schemas().getAllSchemas(to.topic())).hasSize(1);
        assertThat(catchThrowable(() -> produce(to, sent)) != null)
                .as("refused by the broker")
                .isEqualTo(refused);
    }

    @Test
    void anEarlierVersionIsTakenThoughItDoesNotFitTheLatest() throws Exception {
        Schema<?> first = Schema.JSON(WithText.class);
        Destination to = topic("FULL", first, Schema.JSON(Plain.class), Schema.JSON(WithNumberNote.class));

        assertThat(verdict(to, first, SchemaCheckMode.FULL).refusal()).isNull();
        assertThat(catchThrowable(() -> produce(to, first))).isNull();
    }

    @Test
    void aTopicWithoutASchemaStillTakesThatOfAnOlderMessageAfterTheCheck() throws Exception {
        Destination to = topic("FULL");

        assertThat(verdict(to, Schema.JSON(WithCount.class), SchemaCheckMode.FULL))
                .isEqualTo(new SchemaVerdict(false, null));

        assertThat(admin.topics().getList(namespace("FULL"))).doesNotContain(to.topic());
        assertThat(catchThrowable(() -> produce(to, Schema.JSON(Plain.class)))).isNull();
    }

    @Test
    void aSchemaThatIsDeletedDuringTheCheckIsNotReplaced() throws Exception {
        Destination to = topic("FULL", Schema.STRING);
        admin.schemas().deleteSchema(to.topic(), true);
        TopicSchemas schemas = new TopicSchemas(client, to);

        schemas.takesAnySchema(Schema.STRING.getSchemaInfo());

        assertThat(schemas.latest()).isEmpty();
    }

    @Test
    void aPartitionedTopicIsCheckedAndKeepsNoSubscription() throws Exception {
        Destination to = topic("FULL");
        admin.topics().createPartitionedTopic(to.topic(), 2);
        produce(to, Schema.STRING);

        assertThat(verdict(to, Schema.INT32, SchemaCheckMode.FULL).refusal()).contains("INT32", "STRING");
        await().atMost(PATIENCE)
                .untilAsserted(() ->
                        assertThat(admin.topics().getSubscriptions(to.topic())).isEmpty());
    }

    @Test
    @Tag("ci")
    void aRefusalAppearsWhenTheTopicGetsAnotherSchemaAndGoesWhenThatIsDeleted() throws Exception {
        Destination to = topic("FULL");
        try (SchemaCheck check = new SchemaCheck(() -> client, SchemaCheckMode.FULL)) {
            check.sent(to, payload(Schema.JSON(WithCount.class)), inAMonth);
            check.start();

            produce(to, Schema.JSON(Plain.class));
            await().atMost(PATIENCE).until(() -> !check.refusals().isEmpty());
            assertThat(check.refusals().get(0).text()).contains("WithCount", "Plain", "no default was added");

            admin.schemas().deleteSchema(to.topic());
            await().atMost(PATIENCE).until(() -> check.refusals().isEmpty());
        }
    }

    @Test
    @Tag("ci")
    void oneRefusalIsFoundAmongTenThousandTopics() throws Exception {
        Destination refusing = topic("FULL", Schema.INT32);
        Payload text = payload(Schema.STRING);
        try (SchemaCheck check = new SchemaCheck(() -> client, SchemaCheckMode.FULL)) {
            for (int i = 0; i < 10_000; i++) {
                check.sent(Destination.of(namespace("FULL") + "/many-" + i), text, inAMonth);
            }
            check.sent(refusing, text, inAMonth);
            check.start();

            await().atMost(PATIENCE.multipliedBy(3))
                    .untilAsserted(() -> assertThat(check.refusals())
                            .extracting(SchemaCheck.Refusal::to)
                            .containsExactly(refusing));
        }
    }
}
