package io.delaywheel.benchmarks.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.delaywheel.benchmarks.app.Probe;
import io.delaywheel.benchmarks.app.Shape;
import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("ci")
class ArrivalsTest {

    @Test
    void tellsLateEarlyRepeatedAndLostMessagesApart() throws Exception {
        try (LocalBroker broker = LocalBroker.builder().start();
                PulsarClient client =
                        PulsarClient.builder().serviceUrl(broker.serviceUrl()).build();
                Arrivals arrivals = new Arrivals(client, "probes", 3);
                Producer<byte[]> producer = client.newProducer().topic("probes").create()) {
            long now = System.currentTimeMillis();
            byte[] late = new Probe("probes", 0, now - 5_000, Shape.BARE).payload();
            producer.send(late);
            producer.send(late);
            producer.send(Schema.JSON(Probe.OrderTimeout.class)
                    .encode(new Probe("probes", 1, now + 3_600_000, Shape.NAMED).order()));
            arrivals.await(2);

            assertThat(arrivals.early()).isEqualTo(1);
            assertThatIllegalStateException().isThrownBy(arrivals::requireNoneEarly);
            assertThat(arrivals.awaitWithin(3, Duration.ofMillis(20))).isFalse();
            assertThat(arrivals.repeats()).isEqualTo(1);
            assertThat(arrivals.lateness(0, now).min()).isGreaterThanOrEqualTo(5_000);
            assertThatIllegalStateException()
                    .isThrownBy(() -> arrivals.await(3, Duration.ofMillis(100)))
                    .withMessageContaining("2 of 3");
        }
    }
}
