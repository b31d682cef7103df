package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.app.DelaywheelSubject;
import io.delaywheel.benchmarks.rig.BrokerAdmin;
import io.delaywheel.test.broker.EntryFilters;
import io.delaywheel.test.broker.LocalBroker;
import java.io.IOException;
import java.util.List;
import org.apache.pulsar.client.api.PulsarClient;

/** A broker that is set up for measurements, with its admin API and the consumers' client. */
record Broker(LocalBroker process, BrokerAdmin admin, PulsarClient client) implements AutoCloseable {

    /** A namespace that is never created, so the broker refuses its topics. */
    static final String MISSING_NAMESPACE = "public/missing";

    static Broker start(boolean bucketTracker) throws IOException {
        // The filter is loaded, but runs in one namespace only.
        LocalBroker.Builder builder = EntryFilters.brokerWith("")
                .setting("allowOverrideEntryFilters", true)
                .setting("brokerDeleteInactiveTopicsEnabled", false)
                .fullJit();
        List.of("-XX:+UseG1GC", "-Xms1g", "-Xmx2g", "-XX:MaxDirectMemorySize=2g")
                .forEach(builder::jvmOption);
        if (bucketTracker) {
            builder.setting(
                    "delayedDeliveryTrackerFactoryClassName",
                    "org.apache.pulsar.broker.delayed.BucketDelayedDeliveryTrackerFactory");
        }
        LocalBroker process = builder.start();
        BrokerAdmin admin = new BrokerAdmin(process);
        admin.createDeduplicatedNamespace(DelaywheelSubject.EXACTLY_ONCE_NAMESPACE);
        admin.createFilteredNamespace(IntakeTopic.NAMESPACE);
        return new Broker(
                process,
                admin,
                PulsarClient.builder().serviceUrl(process.serviceUrl()).build());
    }

    @Override
    public void close() throws IOException {
        try (process) {
            client.shutdown();
        }
    }
}
