package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Makes up the workload's transactions from a seed. A message has at most one call under way. Not thread-safe. */
final class Script {

    private static final int KEYS = 500;
    private static final int KEYS_OF_A_SMALL_TOPIC = 8;
    private static final int MOST_SENDS = 150;
    private static final int MOST_CHANGES = 16;
    private static final long NEAR_MILLIS = 5_000;
    private static final long CASCADING_MILLIS = 200_000;
    private static final long HOUR = Duration.ofHours(1).toMillis();

    /** A cancel or reschedule that waits for its time. */
    private record Planned(
            long atMillis, Operation send, @Nullable String id) {}

    private final SplittableRandom random;
    private final List<String> topics;
    private final long endMillis;
    private final Queue<Planned> planned = new PriorityQueue<>(Comparator.comparingLong(Planned::atMillis));

    /** The messages that may still be due long after the run. They all have names. */
    private final Map<Integer, Operation> far = new LinkedHashMap<>();

    private final int tenant;
    private final int tenants;
    private int numbers;

    /** Each tenant has numbers and keys of its own, since a key keeps its order within one wheel. */
    Script(long seed, List<String> topics, long endMillis, int tenant, int tenants) {
        this.tenant = tenant;
        this.tenants = tenants;
        this.random = new SplittableRandom(seed + tenant);
        this.topics = topics;
        this.endMillis = endMillis;
    }

    int tenant() {
        return tenant;
    }

    Transaction sends(long now) {
        boolean bulk = random.nextInt(3) > 0;
        int count = 1 + random.nextInt(bulk ? MOST_SENDS : 3);
        List<Operation> sends = new ArrayList<>();
        Operation previous = null;
        while (sends.size() < count) {
            previous = send(now, previous);
            sends.add(previous);
        }
        return transaction(sends, bulk);
    }

    private Operation send(long now, @Nullable Operation previous) {
        // The busy topics take half, so that batches stay large however many others there are.
        boolean small = topics.size() > Topics.BUSY && random.nextBoolean();
        String topic = topics.get(small ? random.nextInt(Topics.BUSY, topics.size()) : random.nextInt(Topics.BUSY));
        String key = random.nextInt(5) == 0
                ? null
                : ("key-" + (tenant + tenants * random.nextInt(small ? KEYS_OF_A_SMALL_TOPIC : KEYS))).intern();
        long due = due(now);
        if (previous != null && random.nextInt(10) == 0) {
            // Close neighbours and ties on one key are where order is most easily lost.
            topic = previous.topic();
            key = previous.key();
            due = previous.dueMillis() + random.nextInt(-1, 2);
        }
        boolean isFar = due > now + HOUR / 2;
        Operation send = new Operation(
                Verb.SEND, tenant + tenants * numbers++, topic, key, due, isFar || random.nextInt(10) == 0, null);
        if (isFar) {
            far.put(send.number(), send);
        }
        return send;
    }

    private long due(long now) {
        int percent = random.nextInt(100);
        if (percent < 1) {
            return now + random.nextLong(HOUR, 1_000 * HOUR);
        } else if (percent < 4) {
            return now - random.nextLong(NEAR_MILLIS);
        } else if (percent < 9) {
            return now + random.nextLong(Math.max(NEAR_MILLIS, Math.min(CASCADING_MILLIS, endMillis - now)));
        } else if (percent < 30) {
            // Bursts at whole seconds, so that a fault can meet a large batch.
            return (now + random.nextLong(NEAR_MILLIS)) / 1_000 * 1_000;
        }
        return now + random.nextLong(NEAR_MILLIS);
    }

    /** The cancels and reschedules whose time has come, or null. */
    @Nullable
    Transaction changes(long now) {
        List<Operation> changes = new ArrayList<>();
        while (changes.size() < MOST_CHANGES
                && !planned.isEmpty()
                && planned.element().atMillis() <= now) {
            Planned next = planned.remove();
            Verb verb = random.nextBoolean() ? Verb.CANCEL : Verb.RESCHEDULE;
            changes.add(next.send().then(verb, now + random.nextLong(-500, NEAR_MILLIS), next.id()));
        }
        return changes.isEmpty() ? null : transaction(changes, false);
    }

    /** For the end of the run: brings forward messages that may still be far off. Null when none is left. */
    @Nullable
    Transaction sweep(long now) {
        List<Operation> moves = far.values().stream()
                .limit(MOST_SENDS)
                .map(send -> send.then(Verb.RESCHEDULE, now, null))
                .toList();
        return moves.isEmpty() ? null : new Transaction(moves, false, 0, true);
    }

    /** One message for each of these topics, due in a second. */
    Transaction oneEach(List<String> some, long now) {
        List<Operation> sends = some.stream()
                .map(topic ->
                        new Operation(Verb.SEND, tenant + tenants * numbers++, topic, null, now + 1_000, false, null))
                .toList();
        return new Transaction(sends, true, 0, true);
    }

    private Transaction transaction(List<Operation> operations, boolean bulk) {
        long linger = random.nextInt(20) == 0 ? random.nextLong(300) : 0;
        return new Transaction(operations, bulk, linger, random.nextInt(10) > 0);
    }

    /** Learns how a call went, and plans the next for its message. */
    void learn(Call call, long now) {
        Operation operation = call.operation();
        Fate fate = call.attempt().fate();
        if (operation.verb() == Verb.SEND) {
            if (fate == Fate.ROLLED_BACK) {
                far.remove(operation.number());
            } else if (fate == Fate.COMMITTED && (far.containsKey(operation.number()) || random.nextInt(16) == 0)) {
                plan(operation, call.answer(), now);
            }
        } else if (fate == Fate.COMMITTED) {
            far.remove(operation.number());
            if (call.accepted() && operation.verb() == Verb.RESCHEDULE && random.nextInt(4) == 0) {
                plan(operation, operation.id(), now);
            }
        }
    }

    /** Half of the changes race the delivery. */
    private void plan(Operation operation, @Nullable String id, long now) {
        boolean race = !far.containsKey(operation.number()) && random.nextBoolean();
        long at = race ? operation.dueMillis() + random.nextLong(-60, 20) : now + random.nextLong(NEAR_MILLIS / 2);
        planned.add(new Planned(at, operation, id));
    }
}
