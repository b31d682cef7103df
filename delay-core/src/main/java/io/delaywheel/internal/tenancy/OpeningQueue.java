package io.delaywheel.internal.tenancy;

import static java.util.Objects.requireNonNull;

import io.delaywheel.Tenants;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.jdbc.CannotGetJdbcConnectionException;

/**
 * Opens wheels in the background. Each data source has a thread while it has any to open, so one that is down holds up no
 * other. Its schemas go one by one, since a migration takes two of its connections.
 */
final class OpeningQueue {
    private static final Logger log = LoggerFactory.getLogger(Tenants.class);

    private final Consumer<TenantState> opener;
    private final IdentityHashMap<DataSource, Deque<TenantState>> waiting = new IdentityHashMap<>();
    private final Map<TenantState, CompletableFuture<Void>> attempts = new HashMap<>();

    OpeningQueue(Consumer<TenantState> opener) {
        this.opener = opener;
    }

    /**
     * Completes when an attempt has ended, however.
     *
     * @param urgent whether a caller waits for it
     */
    synchronized CompletableFuture<Void> add(TenantState tenant, boolean urgent) {
        if (tenant.wheel() != null) {
            return CompletableFuture.completedFuture(null);
        }
        DataSource source = tenant.tenant().dataSource();
        Deque<TenantState> queue = waiting.computeIfAbsent(source, unused -> {
            Threads.daemon("delay-opening", () -> work(source)).start();
            return new ArrayDeque<>();
        });
        CompletableFuture<Void> attempt = attempts.computeIfAbsent(tenant, unused -> {
            queue.add(tenant);
            return new CompletableFuture<>();
        });
        if (urgent && queue.remove(tenant)) {
            queue.addFirst(tenant);
        }
        return attempt;
    }

    private void work(DataSource source) {
        RuntimeException outage = null;
        for (TenantState tenant = next(source); tenant != null; tenant = next(source)) {
            RuntimeException failure = outage != null ? outage : attempt(tenant);
            if (failure != null) {
                boolean isNews = tenant.failure() == null && !(failure instanceof WheelOpener.NoPrimaryException);
                log.atLevel(isNews ? Level.WARN : Level.DEBUG)
                        .log(
                                "The wheel {} cannot be opened, and is tried again: {}",
                                Text.quote(tenant.tenant().name()),
                                Text.reason(failure));
                tenant.failed(failure);
                outage = failure instanceof CannotGetJdbcConnectionException ? failure : null;
            }
            ended(tenant).complete(null);
        }
    }

    private @Nullable RuntimeException attempt(TenantState tenant) {
        try {
            if (!tenant.isRemoved()) {
                opener.accept(tenant);
            }
            return null;
        } catch (RuntimeException e) {
            return e;
        } catch (Throwable e) {
            return new IllegalStateException("Opening has failed", e);
        }
    }

    private synchronized @Nullable TenantState next(DataSource source) {
        TenantState next = requireNonNull(waiting.get(source)).poll();
        if (next == null) {
            waiting.remove(source);
        }
        return next;
    }

    private synchronized CompletableFuture<Void> ended(TenantState tenant) {
        return requireNonNull(attempts.remove(tenant));
    }
}
