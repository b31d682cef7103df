package io.delaywheel.internal.delivery;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The destinations that have something due, and which of them share the next claim. Those with little go together and
 * first. Those with a backlog go in turn, so live traffic waits for one large claim at most, however many there are.
 */
final class ClaimQueue {

    private final Memory memory;
    private final int batchSize;
    private final Function<DestinationState, Optional<Gate.Pass>> gate;
    private final Set<DestinationState> fresh = new LinkedHashSet<>();
    private final Set<DestinationState> backlogs = new LinkedHashSet<>();

    /** Whether the first backlog waits for shared memory, which nobody else may take meanwhile. */
    private boolean contended;

    /** The destinations of one claim, and the memory that it draws on. It may be empty. */
    record Plan(Memory.Pool pool, List<Gate.Pass> passes) {}

    /** @param gate one that it turns away leaves the queue */
    ClaimQueue(Memory memory, int batchSize, Function<DestinationState, Optional<Gate.Pass>> gate) {
        this.memory = memory;
        this.batchSize = batchSize;
        this.gate = gate;
    }

    /** One that is queued already keeps its place. */
    void add(DestinationState destination) {
        if (!fresh.contains(destination) && !backlogs.contains(destination)) {
            (destination.hasBacklog() || destination.availability().isSuspect() ? backlogs : fresh).add(destination);
        }
    }

    /** Ends a destination's turn, unless it has got too little memory to use it. */
    void served(DestinationState destination) {
        fresh.remove(destination);
        if (destination.refusedBytes() == 0 || destination.availability().isSuspect()) {
            backlogs.remove(destination);
        }
    }

    boolean isEmpty() {
        return fresh.isEmpty() && backlogs.isEmpty();
    }

    /** Gives out the plans of one turn. Each is to be carried out before the next is made. */
    void forEachPlan(Consumer<Supplier<Plan>> action) {
        if (isEmpty()) {
            contended = false;
            return;
        }
        memory.beginTurn(
                !backlogs.isEmpty(),
                backlogs.stream()
                        .limit(1)
                        .mapToLong(DestinationState::refusedBytes)
                        .sum());
        try {
            List.<Supplier<Plan>>of(this::planFresh, this::planBacklogs, this::planPastBacklogs)
                    .forEach(action);
        } finally {
            memory.report();
        }
    }

    private Plan planFresh() {
        Draft draft = new Draft(contended || memory.isSharedShort() ? memory.reserve : memory.shared);
        for (Iterator<DestinationState> queue = fresh.iterator(); queue.hasNext() && !draft.isFull(); ) {
            DestinationState destination = queue.next();
            if (draft.hasRoomFor(destination)) {
                draft.admit(destination, queue);
            } else {
                queue.remove();
                backlogs.add(destination);
            }
        }
        return draft.plan();
    }

    private Plan planBacklogs() {
        Draft draft = new Draft(memory.shared);
        contended = false;
        for (Iterator<DestinationState> queue = backlogs.iterator(); queue.hasNext() && !draft.isFull(); ) {
            DestinationState destination = queue.next();
            if (!draft.hasRoomFor(destination)) {
                // It comes back when one of its own batches has ended.
                queue.remove();
            } else if (memory.isSharedShort() || !draft.hasMemoryFor(destination)) {
                contended = true;
                break;
            } else if (draft.mayJoin(destination)) {
                draft.admit(destination, queue);
            } else {
                break;
            }
        }
        return draft.plan();
    }

    /** While the shared memory is taken, those whose messages fit the reserve go on a little at a time. */
    private Plan planPastBacklogs() {
        Draft draft = new Draft(memory.reserve);
        for (Iterator<DestinationState> queue = backlogs.iterator();
                contended && queue.hasNext() && !draft.isFull(); ) {
            DestinationState destination = queue.next();
            if (draft.hasRoomFor(destination) && draft.hasMemoryFor(destination) && draft.mayJoin(destination)) {
                draft.admit(destination, queue);
            }
        }
        return draft.plan();
    }

    private final class Draft {

        private final Memory.Pool pool;
        private final List<Gate.Pass> passes = new ArrayList<>();
        private long promisedBytes;
        private int expected;

        Draft(Memory.Pool pool) {
            this.pool = pool;
        }

        boolean isFull() {
            return expected >= batchSize;
        }

        boolean hasRoomFor(DestinationState destination) {
            return pool.roomFor(destination).firstBytes() >= Math.max(1, destination.refusedBytes());
        }

        boolean hasMemoryFor(DestinationState destination) {
            return promisedBytes + destination.refusedBytes() <= pool.budget().bytes();
        }

        /** A suspect goes alone. */
        boolean mayJoin(DestinationState destination) {
            return passes.isEmpty() || !destination.availability().isSuspect();
        }

        void admit(DestinationState destination, Iterator<DestinationState> queue) {
            Optional<Gate.Pass> pass;
            try {
                pass = gate.apply(destination);
            } catch (RuntimeException | Error e) {
                passes.forEach(Gate.Pass::exitLeases);
                throw e;
            }
            if (pass.isEmpty()) {
                queue.remove();
                return;
            }
            passes.add(pass.get());
            promisedBytes += destination.refusedBytes();
            expected += destination.availability().isSuspect()
                    ? batchSize
                    : pass.get().expected();
        }

        Plan plan() {
            return new Plan(pool, passes);
        }
    }
}
