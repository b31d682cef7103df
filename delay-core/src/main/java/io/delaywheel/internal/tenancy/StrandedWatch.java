package io.delaywheel.internal.tenancy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.delaywheel.Tenants;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Threads;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Leases;
import io.delaywheel.internal.tables.Messages;
import io.delaywheel.internal.tables.Store;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says in the log where messages lie in a wheel that nobody delivers from. */
final class StrandedWatch {
    private static final Logger log = LoggerFactory.getLogger(Tenants.class);

    /** Instances that deliver may learn of a new tenant a little later than this one. */
    private static final long GRACE_SECONDS = 5;

    private final Cache<OpenWheel, Boolean> lookedAt = Caffeine.newBuilder()
            .weakKeys()
            .expireAfterWrite(Duration.ofMinutes(1))
            .executor(Runnable::run)
            .build();

    /** Takes in a call of an instance that only schedules. */
    void used(OpenWheel wheel) {
        if (lookedAt.asMap().putIfAbsent(wheel, true) == null) {
            CompletableFuture.delayedExecutor(GRACE_SECONDS, TimeUnit.SECONDS, Threads.onePerTask("delay-tenants"))
                    .execute(() -> report(
                            wheel,
                            session -> true,
                            "is in use",
                            "Start an instance that delivers and lists this tenant."));
        }
    }

    static void reportRemoved(OpenWheel wheel) {
        log.info("The tenant {} is no longer listed.", Text.quote(wheel.name()));
        report(
                wheel,
                Messages::any,
                "holds messages",
                "Its tenant was removed. List it again, or move them to another wheel.");
    }

    static void reportReplaced(OpenWheel former) {
        report(
                former,
                Messages::any,
                "holds messages in its former place",
                "Its tenant has another DataSource or schema now. Move them there, or give it the same DataSource object every time.");
    }

    private static void report(OpenWheel wheel, Predicate<Session> matters, String why, String fix) {
        Store store = wheel.store();
        try {
            if (store.database()
                    .guarded(session -> matters.test(session)
                            && Leases.living(session, store.clock().read(session))
                                    .isEmpty())) {
                log.warn("The wheel {} {}, and no instance delivers from it. {}", Text.quote(wheel.name()), why, fix);
            }
        } catch (RuntimeException e) {
            log.warn(
                    "It cannot be told whether the wheel {} holds messages that nobody delivers: {}",
                    Text.quote(wheel.name()),
                    Text.reason(e));
        }
    }
}
