package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.Processes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * The host's own producer, on the client that it shares with Delaywheel. It sends at a steady rate whatever the
 * answers do, and times each send until the broker's answer. It needs the setting {@link DelaywheelSubject#HOST_CLIENT}.
 */
public record HostSends(String topic, long startMillis, long endMillis) implements Job<Subject, HostSends.Times> {

    private static final long EVERY_MILLIS = 10;

    /** A send that failed counts with the time that it took to fail. */
    public record Times(List<Double> millis, int failed) {}

    @Override
    public Times run(Subject subject) throws PulsarClientException {
        PulsarClient client = ((DelaywheelSubject) subject).bean(PulsarClient.class);
        AtomicInteger failed = new AtomicInteger();
        List<CompletableFuture<Double>> answers = new ArrayList<>();
        try (Producer<byte[]> producer = client.newProducer().topic(topic).create()) {
            for (long at = startMillis; at < endMillis; at += EVERY_MILLIS) {
                Processes.sleepUntil(at);
                long planned = at;
                answers.add(producer.sendAsync(new Probe(topic, answers.size(), at, Shape.BARE).payload())
                        .handle((id, failure) -> {
                            failed.addAndGet(failure == null ? 0 : 1);
                            return (double) (System.currentTimeMillis() - planned);
                        }));
            }
            return new Times(answers.stream().map(CompletableFuture::join).toList(), failed.get());
        }
    }
}
