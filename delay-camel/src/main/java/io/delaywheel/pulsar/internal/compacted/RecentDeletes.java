package io.delaywheel.pulsar.internal.compacted;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps a delete from being undone by an older value in another partition, as after partitions were added. */
final class RecentDeletes<T> {

    private static final int MAX_COUNT = 100_000;

    private final Map<String, KeyEntry<T>> entries = new LinkedHashMap<>();
    private final long maxBytes;
    private long bytes;

    RecentDeletes(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    @Nullable
    KeyEntry<T> get(String key) {
        return entries.get(key);
    }

    void add(KeyEntry<T> entry) {
        remove(entry.key);
        entries.put(entry.key, entry);
        bytes += ReaderMemory.bytesOfKey(entry.key);
        while (entries.size() > MAX_COUNT || bytes > maxBytes) {
            remove(entries.keySet().iterator().next());
        }
    }

    private void remove(String key) {
        if (entries.remove(key) != null) {
            bytes -= ReaderMemory.bytesOfKey(key);
        }
    }

    void clear() {
        entries.clear();
        bytes = 0;
    }
}
