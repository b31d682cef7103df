package io.delaywheel.pulsar.internal.intake;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Destination;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import io.delaywheel.spi.Adopter;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.PulsarClient;

/** An intake in a process of its own, which dies between the commit of its second batch and the acknowledgement. */
final class DyingIntake {

    static final int EXIT_CODE = 9;

    private DyingIntake() {}

    /** Takes the broker's URL, the database's and the topic. */
    public static void main(String[] args) throws Exception {
        PulsarClient client = PulsarClient.builder().serviceUrl(args[0]).build();
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(args[1]);
        Engine engine = Engine.builder(pool)
                .publisher(
                        new PulsarPublisher(() -> client, to -> DestinationSettings.DEFAULTS, ProducerCustomizer.NONE))
                .open();
        AtomicInteger batches = new AtomicInteger();
        Adopter dying = Rig.intercepting(engine.adopter(), "adopt", (arguments, adopt) -> {
            int stored = adopt.getAsInt();
            if (batches.incrementAndGet() == 2) {
                Runtime.getRuntime().halt(EXIT_CODE);
            }
            return stored;
        });
        Intake.builder(() -> client, dying)
                .topic(Destination.of(args[2]))
                .batchSize(20)
                .build()
                .start();
        Thread.sleep(60_000);
        Runtime.getRuntime().halt(0);
    }
}
