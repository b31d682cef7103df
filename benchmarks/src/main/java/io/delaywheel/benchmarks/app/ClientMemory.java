package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.Processes;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.impl.PulsarClientImpl;

/**
 * Watches what the host's Pulsar client counts against its memory limit, and answers with the most that it saw, in MiB.
 * That includes the buffers of batches, so it is more than the payloads. It needs {@link DelaywheelSubject#HOST_CLIENT}.
 */
public record ClientMemory(long untilMillis) implements Job<Subject, Double> {

    @Override
    public Double run(Subject subject) {
        PulsarClientImpl client = (PulsarClientImpl) ((DelaywheelSubject) subject).bean(PulsarClient.class);
        long most = 0;
        while (System.currentTimeMillis() < untilMillis) {
            most = Math.max(most, client.getMemoryLimitController().currentUsage());
            Processes.sleep(2);
        }
        return most / (1024.0 * 1024);
    }
}
