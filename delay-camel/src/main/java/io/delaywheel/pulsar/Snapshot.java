package io.delaywheel.pulsar;

import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The latest value of every live key, in the order of their writing. An unmodifiable map that never changes. */
public final class Snapshot<T> extends AbstractMap<String, T> {

    private final Map<String, T> values;
    private final List<Update<T>> failed = new ArrayList<>();
    private final Set<String> gone = new LinkedHashSet<>();

    /** Made when it is asked for: with the wrong schema, an exception for each key could fill the heap. */
    private @Nullable Map<String, CompactedReadException> undecodable;

    Snapshot(List<Update<T>> updates) {
        Map<String, T> decoded = new LinkedHashMap<>(updates.size() * 4 / 3 + 1);
        for (Update<T> update : updates) {
            if (update.isDeleted()) {
                gone.add(update.key());
            } else if (update.state().decodingError() != null) {
                failed.add(update);
            } else {
                decoded.put(update.key(), update.value());
            }
        }
        values = Collections.unmodifiableMap(decoded);
    }

    /** The live keys that this map leaves out because their latest value does not decode, each with the reason. */
    public synchronized Map<String, CompactedReadException> undecodable() {
        if (undecodable == null) {
            Map<String, CompactedReadException> reasons = new LinkedHashMap<>();
            failed.forEach(update -> reasons.put(update.key(), update.failure().orElseThrow()));
            undecodable = Collections.unmodifiableMap(reasons);
        }
        return undecodable;
    }

    /** Those of the caller's known keys that the topic no longer has. */
    public Set<String> gone() {
        return Collections.unmodifiableSet(gone);
    }

    @Override
    public Set<Entry<String, T>> entrySet() {
        return values.entrySet();
    }

    @Override
    public @Nullable T get(Object key) {
        return values.get(key);
    }

    @Override
    public boolean containsKey(Object key) {
        return values.containsKey(key);
    }
}
