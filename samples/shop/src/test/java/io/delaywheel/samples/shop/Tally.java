package io.delaywheel.samples.shop;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares the time-outs that arrive with those that should. */
final class Tally {

    private final Map<String, Instant> awaited = new LinkedHashMap<>();
    private final List<String> faults = new ArrayList<>();

    /** @param earliest from the caller's own clock, so that a wrong due time cannot excuse an early message */
    void expect(String orderId, Instant earliest) {
        awaited.put(orderId, earliest);
    }

    void add(TimeoutHandled timeout) {
        Instant earliest = awaited.remove(timeout.orderId());
        if (earliest == null) {
            faults.add(timeout.orderId() + " was not expected");
        } else if (timeout.arrival().isBefore(earliest) || timeout.arrival().isBefore(timeout.due())) {
            faults.add(timeout.orderId() + " came early");
        }
    }

    boolean isComplete() {
        return awaited.isEmpty();
    }

    List<String> faults() {
        List<String> all = new ArrayList<>(faults);
        awaited.keySet().forEach(orderId -> all.add(orderId + " is missing"));
        return all;
    }
}
