package io.delaywheel.internal.lease;

import io.delaywheel.SchemaVersionException;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.WheelRow;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps this instance alive in {@code delay_instance} and holds its even share of the shards.
 *
 * <p>No lease depends on a wall clock. An instance counts its own lease from just before each renewal, and the others
 * count it from when they first see that renewal, each on its own monotonic clock. So the owner always gives up first.
 */
public final class LeaseKeeper {

    private static final Logger log = LoggerFactory.getLogger(LeaseKeeper.class);

    /** Allows for clocks that tick at slightly different rates, and for a send that is just starting. */
    private static final long MARGIN_MS = 500;

    private static final long DRAIN_WAIT_MS = 250;

    private final Store store;
    private final Runnable onGain;
    private final String name =
            Text.oneLine(ManagementFactory.getRuntimeMXBean().getName());
    private final AtomicReferenceArray<@Nullable Lease> leases;
    private final Map<Leases.Instance, Long> firstSeenMs = new HashMap<>();
    private volatile UUID self = UUID.randomUUID();
    private volatile long deadlineMs = Long.MIN_VALUE;
    private boolean joined;
    private boolean standsAside;

    /** @param onGain runs after this instance has gained shards */
    public LeaseKeeper(Store store, Runnable onGain) {
        this.store = store;
        this.onGain = onGain;
        this.leases = new AtomicReferenceArray<>(store.shards());
    }

    /** The id under which this instance owns shards. It changes when the others have given this instance up. */
    public UUID self() {
        return self;
    }

    /** The lease on a shard, unless another instance has it. */
    public @Nullable Lease of(int shard) {
        Lease lease = leases.get(shard);
        return lease == null || lease.isLost() ? null : lease;
    }

    /** Every lease that is not known to be lost, by shard. */
    public List<Lease> held() {
        return IntStream.range(0, leases.length())
                .mapToObj(this::of)
                .filter(Objects::nonNull)
                .toList();
    }

    private record View(List<Leases.Shard> shards, List<Leases.Instance> instances) {}

    /** Renews the lease, gives up on silent instances, and takes or frees shards. */
    public synchronized void tick() {
        View view;
        try {
            view = renew();
        } catch (SchemaVersionException e) {
            standAside(e);
            return;
        } catch (RuntimeException e) {
            // The others' silence says nothing about them while the database is away.
            firstSeenMs.clear();
            throw e;
        }
        List<Leases.Shard> own = view.shards().stream()
                .filter(shard -> self.equals(shard.owner()))
                .toList();
        held().stream().filter(lease -> !own.contains(lease.row())).forEach(Lease::lose);
        hold(own);

        List<UUID> alive = evictSilent(view.instances());
        int missing = share(alive) - own.size();
        if (missing > 0) {
            acquire(view.shards(), alive, missing);
        } else if (missing < 0) {
            release(-missing);
        }
    }

    /** Frees every shard at once, so that the others need not wait for the lease to end. */
    public synchronized void leave() {
        UUID former = self;
        boolean wasJoined = joined;
        startAfresh();
        if (wasJoined) {
            store.database().runGuarded(session -> Leases.leave(session, store, former));
        }
    }

    /** As {@link #leave}, with publishes under way. The publisher first gets a moment to see that it must drop them. */
    public synchronized void abandon() {
        held().forEach(Lease::lose);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(MARGIN_MS));
        leave();
    }

    private View renew() {
        long startedMs = store.clock().elapsedMs();
        long leaseMs = store.settings().lease().toMillis();
        View view = store.database().guarded(session -> {
            long nowMs = store.clock().read(session);
            if (!Leases.renew(session, self, nowMs)) {
                WheelRow.read(session).ifPresent(wheel -> store.compatibility().checkFormat(wheel.format()));
                if (joined) {
                    log.warn("This instance was silent for longer than its lease and lost its shards. It joins again.");
                    store.catalog().forgetAll();
                }
                startAfresh();
                Leases.join(session, self, name, leaseMs, nowMs);
            }
            // Shards first: an owner joins before it takes any, so each owner read here is in the next read or gone.
            return new View(Leases.shards(session), Leases.instances(session));
        });
        if (!joined && view.instances().stream().anyMatch(one -> one.leaseMs() == Leases.MOVE_LEASE_MS)) {
            log.warn(
                    "Nothing is delivered, because a move of this wheel's messages was not finished. Run the move again, as with delay.move-from.");
        }
        joined = true;
        standsAside = false;
        deadlineMs = startedMs + leaseMs - MARGIN_MS;
        return view;
    }

    private void standAside(SchemaVersionException reason) {
        firstSeenMs.clear();
        if (!standsAside) {
            standsAside = true;
            log.error("This instance gives up its shards and takes no more calls. {}", reason.getMessage());
            abandon();
        }
    }

    private void startAfresh() {
        held().forEach(Lease::lose);
        self = UUID.randomUUID();
        joined = false;
    }

    private List<UUID> evictSilent(List<Leases.Instance> instances) {
        long nowMs = store.clock().elapsedMs();
        firstSeenMs.keySet().retainAll(instances);
        List<UUID> alive = new ArrayList<>();
        for (Leases.Instance instance : instances) {
            boolean silent = nowMs - firstSeenMs.computeIfAbsent(instance, unused -> nowMs) >= instance.leaseMs();
            if (silent && store.database().guarded(session -> Leases.evict(session, instance))) {
                log.warn("Instance {} has been silent for its whole lease. Its shards are taken over.", instance.id());
            } else {
                alive.add(instance.id());
            }
        }
        return alive;
    }

    /** Every instance works out the same shares, which add up to all shards. */
    private int share(List<UUID> alive) {
        long rank = alive.stream().filter(id -> id.compareTo(self) < 0).count();
        return store.shards() / alive.size() + (rank < store.shards() % alive.size() ? 1 : 0);
    }

    private void acquire(List<Leases.Shard> shards, List<UUID> alive, int count) {
        List<Leases.Shard> free = new ArrayList<>(shards);
        free.removeIf(shard -> alive.contains(shard.owner()));
        // Instances that look at the same moment should not all reach for the same shards.
        Collections.shuffle(free);
        if (!free.isEmpty()) {
            List<Leases.Shard> wanted = free.subList(0, Math.min(count, free.size()));
            hold(store.database().guarded(session -> Leases.transfer(session, store, wanted, self)));
        }
    }

    private void hold(List<Leases.Shard> shards) {
        boolean gained = false;
        for (Leases.Shard shard : shards) {
            if (of(shard.shard()) == null) {
                leases.set(shard.shard(), new Lease(shard, () -> store.clock().elapsedMs() < deadlineMs));
                gained = true;
            }
        }
        if (gained) {
            onGain.run();
        }
    }

    /** Gives away shards with nothing under way. One that stays busy is kept for now, so that it is not left standing. */
    private void release(int count) {
        Map<Boolean, List<Lease>> byIdleness = held().stream().collect(Collectors.partitioningBy(Lease::isIdle));
        List<Lease> surplus = Stream.of(true, false)
                .flatMap(idle -> byIdleness.getOrDefault(idle, List.of()).stream())
                .limit(count)
                .toList();
        surplus.forEach(lease -> lease.drain(true));
        long untilNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(DRAIN_WAIT_MS);
        while (!surplus.stream().allMatch(Lease::isIdle) && System.nanoTime() - untilNs < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
        List<Lease> idle = surplus.stream().filter(Lease::isIdle).toList();
        idle.forEach(Lease::lose);
        surplus.forEach(lease -> lease.drain(false));
        store.database()
                .guarded(session -> Leases.transfer(
                        session, store, idle.stream().map(Lease::row).toList(), null));
    }
}
