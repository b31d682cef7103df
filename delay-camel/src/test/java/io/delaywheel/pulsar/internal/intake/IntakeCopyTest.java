package io.delaywheel.pulsar.internal.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.KeyValueEncodingType;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A copy holds what its original held, whatever the schema. */
@Tag("ci")
class IntakeCopyTest {

    private final Rig rig = new Rig(Rig.filteredBroker());

    public static class Order {
        public String id;
    }

    public static class NotedOrder {
        public String id;
        public String note;
    }

    @AfterEach
    void close() throws Exception {
        rig.close();
    }

    @Test
    void aCopyHasTheOriginalsBytesSchemaVersionKeysTimeAndProperties() throws Exception {
        rig.start();
        Consumer<Order> consumer = rig.client
                .newConsumer(Schema.AVRO(Order.class))
                .topic(rig.topic)
                .subscriptionName("app")
                .subscribe();
        Producer<Order> first = rig.client
                .newProducer(Schema.AVRO(Order.class))
                .topic(rig.topic)
                .compressionType(CompressionType.LZ4)
                .create();
        rig.client.newProducer(Schema.AVRO(NotedOrder.class)).topic(rig.topic).create();
        Order order = new Order();
        order.id = "o-1".repeat(5_000);
        first.send(order);
        Message<Order> direct = Rig.next(consumer);

        rig.makeDue(first.newMessage()
                .value(order)
                .keyBytes(new byte[] {0, -1})
                .orderingKey(new byte[] {7})
                .eventTime(1_234)
                .property("trace", "ü;1")
                .deliverAfter(1, HOURS)
                .send());

        Message<Order> copy = Rig.next(consumer);
        assertThat(copy.getData()).isEqualTo(direct.getData());
        assertThat(copy.getSchemaVersion()).isEqualTo(direct.getSchemaVersion());
        assertThat(copy.getKeyBytes()).containsExactly(0, -1);
        assertThat(copy.getOrderingKey()).containsExactly(7);
        assertThat(copy.getEventTime()).isEqualTo(1_234);
        assertThat(copy.getProperties())
                .containsEntry("trace", "ü;1")
                .containsOnlyKeys("trace", "DELAY_ID", "DELAY_DUE");
        assertThat(rig.admin.schemas().getAllSchemas(rig.topic)).hasSize(2);
    }

    @Test
    void aProtobufMessageNeedsNoClassesHere() throws Exception {
        SchemaInfo info = SchemaInfo.builder()
                .name("")
                .type(SchemaType.PROTOBUF)
                .schema("{\"type\":\"record\",\"name\":\"Order\",\"namespace\":\"absent\",\"fields\":[]}"
                        .getBytes(UTF_8))
                .properties(Map.of())
                .build();
        Producer<byte[]> producer =
                rig.client.newProducer(new OpaqueSchema(info)).topic(rig.topic).create();
        Consumer<byte[]> consumer = rig.client
                .newConsumer(new OpaqueSchema(info))
                .topic(rig.topic)
                .subscriptionName("app")
                .subscribe();
        rig.start();

        rig.makeDue(producer.newMessage()
                .value(new byte[] {8, 1})
                .deliverAfter(1, HOURS)
                .send());

        Message<byte[]> copy = Rig.next(consumer);
        assertThat(copy.getData()).containsExactly(8, 1);
        assertThat(copy.getSchemaVersion()).isEqualTo(new byte[8]);
    }

    @Test
    void aSeparatedKeyValueArrivesAsAPair() throws Exception {
        Schema<KeyValue<String, Integer>> schema =
                Schema.KeyValue(Schema.STRING, Schema.INT32, KeyValueEncodingType.SEPARATED);
        rig.start();
        Consumer<KeyValue<String, Integer>> consumer = rig.client
                .newConsumer(schema)
                .topic(rig.topic)
                .subscriptionName("app")
                .subscribe();

        rig.makeDue(rig.client
                .newProducer(schema)
                .topic(rig.topic)
                .create()
                .newMessage()
                .value(new KeyValue<>("k", 7))
                .deliverAfter(1, HOURS)
                .send());

        Message<KeyValue<String, Integer>> copy = Rig.next(consumer);
        assertThat(copy.getValue()).isEqualTo(new KeyValue<>("k", 7));
        assertThat(copy.hasProperty("DELAY_ID")).isTrue();
    }
}
