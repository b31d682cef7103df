package io.delaywheel.pulsar.internal.compacted;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.delaywheel.internal.NoBrokerException;
import io.delaywheel.pulsar.CompactedCount;
import io.delaywheel.pulsar.CompactedReadException.Reason;
import io.delaywheel.pulsar.internal.presence.BrokerPresence;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.PulsarClientException;

/** The freshness check: brings the {@link KeyTable} up to the end of every partition that the topic has now. */
final class TopicScan<T> implements Scan {

    private final ReaderSetup<T> setup;
    private final KeyTable<T> table;
    private final Map<String, PartitionScan<T>> partitions = new LinkedHashMap<>();

    TopicScan(ReaderSetup<T> setup, KeyTable<T> table) {
        this.setup = setup;
        this.table = table;
    }

    @Override
    public void check(BooleanSupplier closed) {
        CheckDeadline deadline = new CheckDeadline(setup, closed);
        try {
            while (true) {
                try {
                    attempt(deadline);
                    setup.risks().vanished(setup.topic(), table.settle());
                    if (fetchNextValues(deadline)) {
                        break;
                    }
                } catch (PulsarClientException e) {
                    deadline.beforeRetry(e);
                } catch (NoBrokerException e) {
                    deadline.beforeRetry(new PulsarClientException(e));
                } catch (InterruptedException e) {
                    throw CheckDeadline.interrupted(setup, e);
                }
            }
        } catch (ScanException e) {
            setup.counts().increment(CompactedCount.FAILED_CHECKS);
            if (e.reason() == Reason.TOO_LARGE) {
                disconnect();
                table.forgetFirstBacklog();
            }
            throw e;
        }
        setup.counts().increment(CompactedCount.CHECKS);
    }

    private void attempt(CheckDeadline deadline) throws PulsarClientException, InterruptedException {
        Set<String> asked = new HashSet<>();
        partitions.forEach((name, scan) -> {
            if (scan.isConnected()) {
                scan.askForFence();
                asked.add(name);
            }
        });
        // Partitions can be added at any time, but a topic without any cannot get them while it is connected.
        if (!asked.contains(setup.topic())) {
            BrokerPresence.require(setup.client().get());
            adopt(deadline.await(setup.client().get().getPartitionsForTopic(setup.topic(), true)));
            partitions.forEach((name, scan) -> {
                if (!asked.contains(name)) {
                    scan.askForFence();
                }
            });
        }
        for (PartitionScan<T> scan : partitions.values()) {
            scan.catchUp(deadline);
        }
    }

    /** Returns whether the next update can be handed over. If not, a replay is to bring its value, or a later write. */
    private boolean fetchNextValues(CheckDeadline deadline) throws PulsarClientException {
        if (!table.lacksNextValue()) {
            return true;
        }
        List<KeyEntry<T>> wanted = table.wantNextValues();
        new Refill<>(setup, table, deadline).fetch(wanted);
        if (!table.lacksNextValue()) {
            return true;
        }
        deadline.check();
        PartitionScan<T> scan = partitions.get(wanted.get(0).pass.partition);
        if (scan != null) {
            scan.disconnect();
        }
        return false;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the partition is deleted, and its subscriptions with it
    private void adopt(List<String> names) {
        Set<String> gone = new HashSet<>(partitions.keySet());
        for (String name : names) {
            gone.remove(name);
            partitions.computeIfAbsent(name, added -> new PartitionScan<>(setup, added, table));
        }
        for (String name : gone) {
            PartitionScan<T> scan = partitions.remove(name);
            if (scan != null) {
                scan.close();
            }
        }
        setup.memory().expectPartitions(names.size());
        if (names.size() > 1) {
            table.expectSeveralPartitions();
        }
    }

    /** Makes the next check read every partition from its start. */
    @Override
    public void disconnect() {
        partitions.values().forEach(PartitionScan::disconnect);
    }

    @Override
    public void whenReadable(Runnable signal) {
        partitions.values().forEach(scan -> scan.whenReadable(signal));
    }

    /** A subscription that cannot be closed in time ends with its connection. */
    @Override
    public void close() {
        CompletableFuture.allOf(
                        partitions.values().stream().map(PartitionScan::close).toArray(CompletableFuture<?>[]::new))
                .orTimeout(setup.options().timeout().toMillis(), MILLISECONDS)
                .exceptionally(failure -> null)
                .join();
        partitions.clear();
    }
}
