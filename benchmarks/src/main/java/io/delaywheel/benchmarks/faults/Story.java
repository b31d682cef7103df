package io.delaywheel.benchmarks.faults;

import io.delaywheel.benchmarks.faults.Call.Fate;
import io.delaywheel.benchmarks.faults.Operation.Verb;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that is known about one message: what its calls allow, and the copies that arrived. */
final class Story {

    final Call send;
    final List<Call> changes = new ArrayList<>(0);
    final List<Copy> copies = new ArrayList<>(1);

    /** The calls whose due time may be in force: one, unless the fate of a reschedule is unknown. */
    private final List<Call> timings = new ArrayList<>(1);

    private final long refusedUntilMillis;

    private boolean stored;
    private boolean cancelled;
    private boolean perhapsCancelled;
    private boolean refusedWrongly;

    /** @param refusedUntilMillis until when its topic was dead, so that it had to stay cancellable though overdue */
    Story(Call send, long refusedUntilMillis) {
        this.refusedUntilMillis = refusedUntilMillis;
        this.send = send;
        timings.add(send);
        stored = send.attempt().fate() == Fate.COMMITTED;
    }

    /** Takes the message's cancels and reschedules, which never overlap, in order. */
    void apply(Call change) {
        changes.add(change);
        Fate fate = change.attempt().fate();
        if (change.answer() != null && !change.accepted()) {
            refusedWrongly |=
                    mustArrive() && change.attempt().endMillis() < Math.max(earliestDueMillis(), refusedUntilMillis);
        } else if (fate != Fate.ROLLED_BACK && change.operation().verb() == Verb.CANCEL) {
            cancelled |= fate == Fate.COMMITTED;
            perhapsCancelled = true;
        } else if (fate == Fate.COMMITTED) {
            // That it could be moved proves that it is there, whatever was unknown before.
            stored = true;
            perhapsCancelled = cancelled;
            timings.clear();
            timings.add(change);
        } else if (fate == Fate.UNKNOWN) {
            timings.add(change);
        }
    }

    boolean mustArrive() {
        return stored && !perhapsCancelled;
    }

    boolean cancelled() {
        return cancelled;
    }

    boolean rolledBack() {
        return send.attempt().fate() == Fate.ROLLED_BACK;
    }

    /** Whether a call was told that it was too late, or found nothing, while the message could not have left. */
    boolean refusedWrongly() {
        return refusedWrongly;
    }

    long earliestDueMillis() {
        return timings.stream()
                .mapToLong(call -> call.operation().dueMillis())
                .min()
                .orElseThrow();
    }

    /** The call that set this due time, or null if that time cannot be in force. */
    @Nullable
    Call timing(long dueMillis) {
        for (Call call : timings) {
            if (call.operation().dueMillis() == dueMillis) {
                return call;
            }
        }
        return null;
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("\n    " + send);
        changes.forEach(change -> text.append("\n    ").append(change));
        copies.forEach(copy -> text.append("\n    ").append(copy));
        return text.toString();
    }
}
