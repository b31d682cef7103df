package io.delaywheel.internal.checkpoint;

import io.delaywheel.Checkpoints;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.checkpoint.CheckpointTables.Head;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.spi.Checkpoint;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjLongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * One epoch of a checkpoint. The lease only says when another may take over. What keeps two owners from both committing is
 * the check of the epoch under the row's lock, at the end of each transaction.
 */
final class CheckpointHold implements Checkpoint.Hold {

    private static final Logger log = LoggerFactory.getLogger(Checkpoints.class);

    /** After this, the server frees the rows that a frozen handler has locked. A listener gives up on a call after as long. */
    private static final int HANDLERS_SILENCE_SECONDS = 300;

    private final Store store;
    private final CheckpointTables tables;
    private final Head head;
    private final TransactionTemplate transactions;
    private final CountDownLatch ended = new CountDownLatch(1);
    private boolean released;

    CheckpointHold(Store store, CheckpointTables tables, Head head, TransactionTemplate transactions) {
        this.store = store;
        this.tables = tables;
        this.head = head;
        this.transactions = transactions;
        Thread renewer = new Thread(this::keepRenewing, "delay-checkpoint");
        renewer.setDaemon(true);
        renewer.start();
    }

    static Duration tick(Store store) {
        return JdbcCheckpoints.retryInterval(store.settings());
    }

    /** It leaves the next owner time to ask within the lease. */
    static long lifeMs(Store store) {
        return 6 * tick(store).toMillis();
    }

    private int lifeSeconds() {
        return (int) Math.max(1, lifeMs(store) / 1000);
    }

    private void keepRenewing() {
        try {
            while (!ended.await(tick(store).toMillis(), TimeUnit.MILLISECONDS)) {
                renew();
            }
        } catch (InterruptedException e) {
            ended.countDown();
        }
    }

    private synchronized void renew() {
        try {
            if (!isLost()
                    && !store.database()
                            .guarded(session -> tables.renew(
                                    session, head.epoch(), store.clock().read(session) + lifeMs(store)))) {
                ended.countDown();
            }
        } catch (RuntimeException e) {
            log.debug("The lease of the checkpoint {} was not renewed: {}", Text.quote(tables.name()), Text.reason(e));
        }
    }

    @Override
    public boolean isLost() {
        return ended.getCount() == 0;
    }

    @Override
    public void forEachKey(ObjLongConsumer<String> action) {
        Optional<UUID> after = Optional.of(Ids.ZERO);
        while (after.isPresent()) {
            UUID start = after.get();
            after = store.database()
                    .guarded(
                            session -> Optional.ofNullable(tables.readPage(session, start, head.generation(), action)));
        }
    }

    @Override
    public void commit(Map<String, OptionalLong> marks, Runnable work) {
        AtomicBoolean written = new AtomicBoolean();
        try {
            transactions.executeWithoutResult(status -> {
                store.joining(session -> {
                    // A row that a frozen owner has locked then fails its own key, and the others go on.
                    session.limitWaits(HANDLERS_SILENCE_SECONDS, lifeSeconds());
                    return true;
                });
                work.run();
                if (status.isRollbackOnly()) {
                    throw new IllegalStateException("The handler's transaction was marked for rollback.");
                }
                status.flush();
                written.set(store.joining(session -> write(session, marks)));
            });
        } catch (RuntimeException | Error e) {
            if (!written.get() || !wasCommitted(marks)) {
                throw e;
            }
            log.warn(
                    "A transaction of the checkpoint {} has committed, and then failed.", Text.quote(tables.name()), e);
        }
    }

    private boolean write(Session session, Map<String, OptionalLong> marks) {
        if (!session.isJoined()) {
            throw new IllegalStateException(
                    "The handler has left its transaction, so the checkpoint cannot commit with it.");
        }
        // A process that froze from here on would keep the next owner out.
        session.limitWaits(lifeSeconds(), 2 * lifeSeconds());
        if (!isCurrent(session)) {
            ended.countDown();
            throw new IllegalStateException(
                    "The checkpoint " + Text.quote(tables.name()) + " was reset or taken over.");
        }
        tables.write(session, head.generation(), marks);
        return true;
    }

    private boolean isCurrent(Session session) {
        return tables.head(session, "FOR UPDATE")
                .filter(now -> now.epoch() == head.epoch())
                .isPresent();
    }

    /** The lock waits for a commit that is still on its way. If the answer cannot be had, the next owner reads it. */
    private boolean wasCommitted(Map<String, OptionalLong> marks) {
        try {
            return store.database()
                    .guarded(session -> isCurrent(session) && tables.holds(session, head.generation(), marks));
        } catch (RuntimeException e) {
            ended.countDown();
            return false;
        }
    }

    @Override
    public synchronized void close() {
        ended.countDown();
        if (!released) {
            released = true;
            try {
                store.database().guarded(session -> tables.renew(session, head.epoch(), 0));
            } catch (RuntimeException e) {
                log.debug(
                        "The checkpoint {} is free when its lease ends: {}", Text.quote(tables.name()), Text.reason(e));
            }
        }
    }
}
