package io.delaywheel.internal.tenancy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.internal.jdbc.HeldConnection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * Callers that wait for a wheel to open. Those that hold a connection could take the whole pool, which the opening needs. So
 * only one of them for each data source waits long, and once another has waited in vain, further ones do not wait at all.
 */
final class WaitingCallers {
    private static final Duration SHORT_WAIT = Duration.ofSeconds(5);

    private final Set<DataSource> waitedFor = ConcurrentHashMap.newKeySet();
    private final Cache<DataSource, Boolean> crowded = Caffeine.newBuilder()
            .weakKeys()
            .expireAfterWrite(Waits.LIMIT)
            .executor(Runnable::run)
            .build();

    void await(DataSource source, CompletableFuture<?> opening, Duration limit) {
        if (HeldConnection.ofThisThread().isEmpty()) {
            Waits.upTo(limit, Stream.of(opening));
        } else if (waitedFor.add(source)) {
            try {
                Waits.upTo(limit, Stream.of(opening));
            } finally {
                waitedFor.remove(source);
            }
        } else if (crowded.getIfPresent(source) == null) {
            Waits.upTo(Collections.min(List.of(limit, SHORT_WAIT)), Stream.of(opening));
            if (!opening.isDone()) {
                crowded.put(source, true);
            }
        }
    }
}
