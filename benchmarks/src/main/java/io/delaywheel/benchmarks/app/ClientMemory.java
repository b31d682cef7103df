package io.delaywheel.benchmarks.app;

import io.delaywheel.benchmarks.rig.Job;
import io.delaywheel.benchmarks.rig.Processes;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.impl.PulsarClientImpl;

/**
 * Watches the unacknowledged bytes in the host's Pulsar client, and answers with the most that it saw, in MiB. It needs
 * the setting {@link DelaywheelSubject#HOST_CLIENT}.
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
