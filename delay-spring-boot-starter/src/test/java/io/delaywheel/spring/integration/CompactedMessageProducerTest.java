package io.delaywheel.spring.integration;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.Payload;
import io.delaywheel.camel.CompactedHeaders;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedCount;
import io.delaywheel.pulsar.CompactedReadException;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.pulsar.client.admin.LongRunningProcessStatus.Status;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.integration.channel.QueueChannel;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessagingException;
import org.springframework.messaging.support.GenericMessage;

@Tag("ci")
class CompactedMessageProducerTest extends FlowFixture {

    private final List<String> heard = new CopyOnWriteArrayList<>();

    @Test
    void theInboundAdapterGivesThreeAndFourAndThenADeleteThatAFlowScheduled() throws Exception {
        write("A=1", "A=2", "A=3", "B=4");
        register(IntegrationFlow.from(Compacted.from(topic, Schema.STRING).onCaughtUp(() -> heard.add("caught up")))
                .handle(this::hear)
                .get());
        assertHeard("A=3", "B=4", "caught up");

        compact();
        register(flow -> flow.handle(
                        Delay.to(topic).delay(Duration.ZERO).key(message -> "A").schema(Schema.STRING)))
                .send(new GenericMessage<>(Payload.delete()));

        assertHeard("A=3", "B=4", "caught up", "A deleted");
    }

    @Test
    void aFlowThatThrowsGetsTheKeysLatestValue() {
        write("A=1");
        register(IntegrationFlow.from(Compacted.from(topic, Schema.STRING))
                .handle(message -> {
                    hear(message);
                    if (heard.size() == 2) {
                        write("A=2");
                    }
                    if (heard.size() <= 2) {
                        throw new IllegalStateException("not now");
                    }
                })
                .get());
        assertHeard("A=1", "A=1", "A=2");
    }

    @Test
    void aRestartReplaysLiveKeysAndTellsWhichKnownOnesAreGone() throws Exception {
        List<String> known = new ArrayList<>();
        write("A=1", "B=1");
        CompactedAdapterSpec<String> spec = Compacted.from(topic, Schema.STRING).knownKeys(() -> known);
        register(IntegrationFlow.from(spec).handle(this::hear).get());
        CompactedMessageProducer<String> adapter = spec.getObject();
        await().until(adapter::isCaughtUp);

        adapter.stop();
        assertThat(adapter.isCaughtUp()).isFalse();
        known.addAll(List.of("A", "B"));
        write("A=");
        adapter.start();

        assertHeard("A=1", "B=1", "B=1", "A deleted");
    }

    @Test
    void withACheckpointAReportedFailureIsTriedAgainAndARestartGivesOnlyChanges() throws Exception {
        write("A=1", "B=1");
        CompactedAdapterSpec<String> spec =
                Compacted.from(topic, Schema.STRING).checkpoint(topic).errorChannel(new QueueChannel());
        register(IntegrationFlow.from(spec)
                .handle(message -> {
                    hear(message);
                    if (heard.size() == 2) {
                        throw new IllegalStateException("not now");
                    }
                })
                .get());
        CompactedMessageProducer<String> adapter = spec.getObject();
        assertHeard("A=1", "B=1", "B=1");
        adapter.stop();
        write("A=");

        adapter.start();

        await().until(adapter::isCaughtUp);
        assertHeard("A=1", "B=1", "B=1", "A deleted");
    }

    @Test
    void theErrorChannelGetsAValueThatDoesNotDecodeAndARefusedRead() throws Exception {
        QueueChannel errors = new QueueChannel();
        CompactedAdapterSpec<Integer> spec = Compacted.from(topic, Schema.INT32).errorChannel(errors);
        register(IntegrationFlow.from(spec).handle(this::hear).get());
        await().atMost(Duration.ofSeconds(60)).until(spec.getObject()::isCaughtUp);
        try (Producer<byte[]> raw = pulsar.client().newProducer().topic(topic).create()) {
            raw.newMessage().key("bad").value(new byte[7]).send();
            raw.newMessage().key("good").value(Schema.INT32.encode(2)).send();
        }
        assertHeard("good=2");
        MessagingException failure = (MessagingException) errors.receive(30_000).getPayload();
        assertThat(failure.getFailedMessage().getHeaders()).containsEntry(Compacted.KEY, "bad");
        assertThat(failure).hasCauseInstanceOf(CompactedReadException.class);

        register(IntegrationFlow.from(
                        Compacted.from("public/nowhere/prices", Schema.STRING).errorChannel(errors))
                .handle(this::hear)
                .get());
        assertThat(errors.receive(30_000).getPayload()).isInstanceOf(CompactedReadException.class);
    }

    @Test
    void aCamelRouteReadsWithTheApplicationsTemplate(
            @Autowired CamelContext camel, @Autowired CompactedConsumerTemplate template) throws Exception {
        write("A=1", "A=2", "A=3", "B=4");
        long updates = template.count(CompactedCount.UPDATES);
        RouteBuilder.addRoutes(
                camel,
                routes -> routes.from("compacted:" + topic + "?type=java.lang.String")
                        .id(topic)
                        .process(exchange -> heard.add(exchange.getIn().getHeader(CompactedHeaders.KEY) + "="
                                + exchange.getIn().getBody())));

        assertHeard("A=3", "B=4");
        camel.getRouteController().stopRoute(topic);
        assertThat(template.count(CompactedCount.UPDATES)).isEqualTo(updates + 2);
        assertThat(template.snapshot(topic, Schema.STRING)).isEqualTo(Map.of("A", "3", "B", "4"));
    }

    /** Writes are spelled {@code A=1}, and {@code A=} for a delete. */
    private void write(String... writes) {
        try (Producer<String> producer =
                pulsar.client().newProducer(Schema.STRING).topic(topic).create()) {
            for (String write : writes) {
                String[] parts = write.split("=", -1);
                producer.newMessage().key(parts[0]).value(parts[1]).send();
            }
        } catch (PulsarClientException e) {
            throw new AssertionError(e);
        }
    }

    private void compact() throws Exception {
        try (PulsarAdmin admin = PulsarAdmin.builder()
                .serviceHttpUrl(LocalBroker.shared().adminUrl())
                .build()) {
            admin.topics().triggerCompaction(topic);
            await().atMost(60, SECONDS)
                    .pollInterval(20, MILLISECONDS)
                    .until(() -> admin.topics().compactionStatus(topic).status == Status.SUCCESS);
        }
    }

    private void hear(Message<?> message) {
        boolean deleted = message.getHeaders().get(Compacted.DELETED, Boolean.class);
        assertThat(Payload.delete().equals(message.getPayload())).isEqualTo(deleted);
        heard.add(message.getHeaders().get(Compacted.KEY) + (deleted ? " deleted" : "=" + message.getPayload()));
    }

    private void assertHeard(String... expected) {
        await().atMost(30, SECONDS).untilAsserted(() -> assertThat(heard).containsExactly(expected));
    }
}
