package io.delaywheel.pulsar.internal.publish;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Says when a destination that the broker has refused, such as a missing topic, may ask again. Each attempt costs the
 * broker a look-up and the client two log lines, so they take turns, however many there are. Until its turn, a
 * destination is given its last refusal.
 *
 * <p>Every other turn goes to those that were first refused in the last five minutes, which are the likeliest to be
 * mended. One that is accepted again brings on many more turns, as its neighbours may have been mended with it.
 *
 * @param <T> a destination's channel
 */
public final class Refusals<T> {

    static final int TURNS_PER_RECOVERY = 32;

    private static final long RECENT_NS = TimeUnit.MINUTES.toNanos(5);

    private final Set<T> old = new LinkedHashSet<>();
    private final Map<T, Long> recent = new LinkedHashMap<>();
    private boolean recentsTurn;

    /** @param sinceNs when it was first refused */
    synchronized void refused(T channel, long sinceNs) {
        recent.put(channel, sinceNs);
    }

    synchronized boolean mustWait(T channel) {
        return recent.containsKey(channel) || old.contains(channel);
    }

    synchronized void recovered(long nowNs) {
        for (int i = 0; i < TURNS_PER_RECOVERY; i++) {
            giveTurn(nowNs);
        }
    }

    synchronized void forget(T channel) {
        recent.remove(channel);
        old.remove(channel);
    }

    /** Lets one more destination ask again. */
    public synchronized void giveTurn(long nowNs) {
        var oldestFirst = recent.entrySet().iterator();
        while (oldestFirst.hasNext()) {
            var entry = oldestFirst.next();
            if (nowNs - entry.getValue() < RECENT_NS) {
                break;
            }
            old.add(entry.getKey());
            oldestFirst.remove();
        }
        recentsTurn = !recentsTurn;
        Set<T> line = old.isEmpty() || (recentsTurn && !recent.isEmpty()) ? recent.keySet() : old;
        line.stream().findFirst().ifPresent(line::remove);
    }
}
