package io.delaywheel.internal.checkpoint;

import io.delaywheel.Checkpoints;
import io.delaywheel.EngineSettings;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.checkpoint.CheckpointTables.Head;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.spi.Checkpoint;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Gives checkpoints to listeners, and lets operators list, reset and delete them. */
public final class JdbcCheckpoints implements Checkpoints {

    private static final Logger log = LoggerFactory.getLogger(Checkpoints.class);

    private final Store store;
    private final DataSource plain;
    private final Supplier<List<? extends PlatformTransactionManager>> managers;
    private final String owner =
            Text.oneLine(ManagementFactory.getRuntimeMXBean().getName());

    /**
     * @param plain what the application's code takes its connections from
     * @param managers the application's, best first */
    public JdbcCheckpoints(
            Store store, DataSource plain, Supplier<List<? extends PlatformTransactionManager>> managers) {
        this.store = store;
        this.plain = plain;
        this.managers = managers;
    }

    /** How often a lease is renewed, and asked for. */
    public static Duration retryInterval(EngineSettings settings) {
        return settings.lease().dividedBy(8);
    }

    @Override
    public Checkpoint named(String name) {
        CheckpointTables tables = CheckpointTables.of(name);
        transaction(session -> true);
        TransactionTemplate transactions = transactions();
        return new Checkpoint() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Duration retryInterval() {
                return CheckpointHold.tick(store);
            }

            @Override
            public Optional<Hold> acquire(String topic) {
                return transaction(session -> take(session, tables, topic))
                        .map(head -> new CheckpointHold(store, tables, head, transactions));
            }
        };
    }

    /** The first of the application's managers whose transactions are on the wheel's database, or else a plain one. */
    private TransactionTemplate transactions() {
        return Stream.concat(managers.get().stream(), Stream.of(new JdbcTransactionManager(plain)))
                .map(manager -> new TransactionTemplate(
                        manager, new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW)))
                .filter(this::reachesTheWheel)
                .findFirst()
                .orElseThrow(
                        () -> new IllegalStateException(
                                "No transaction manager works on the database of the wheel, where checkpoints lie. On a routing DataSource, make the home wheel its default target."));
    }

    /** A manager for something else may be unable to start a transaction at all. */
    private boolean reachesTheWheel(TransactionTemplate transactions) {
        try {
            return store.database()
                    .connections()
                    .apart(() -> Boolean.TRUE.equals(
                            transactions.execute(status -> store.database().hasCallersTransaction())));
        } catch (TransactionException e) {
            log.warn(
                    "A transaction manager is not used for checkpoints, since it cannot start a transaction: {}",
                    Text.reason(e));
            return false;
        }
    }

    private Optional<Head> take(Session session, CheckpointTables tables, String topic) {
        long nowMs = store.clock().read(session);
        Optional<Head> seen = tables.head(session, "");
        if (seen.isEmpty()) {
            tables.create(session);
        }
        seen.ifPresent(head -> requireTopic(tables, head, topic));
        if (tables.isLeased(session, nowMs)) {
            return Optional.empty();
        }
        return tables.head(session, "FOR UPDATE SKIP LOCKED")
                .filter(head -> !tables.isLeased(session, nowMs))
                .map(head -> {
                    requireTopic(tables, head, topic);
                    Head next = new Head(topic, head.generation(), head.epoch() + 1);
                    tables.handOver(session, next, owner, nowMs + CheckpointHold.lifeMs(store));
                    return next;
                });
    }

    /** A misspelt topic is empty, and would have the handler delete all that it holds. */
    private static void requireTopic(CheckpointTables tables, Head head, String topic) {
        if (head.topic() != null && !head.topic().equals(topic)) {
            throw new IllegalStateException("The checkpoint " + Text.quote(tables.name()) + " belongs to "
                    + Text.quote(head.topic()) + ", not to " + Text.quote(topic)
                    + ". Give this listener a checkpoint of its own, or reset this one if the topic was renamed.");
        }
    }

    @Override
    public List<Status> list() {
        return store.compatibility().has(Addition.CHECKPOINT)
                ? transaction(
                        session -> CheckpointTables.list(session, store.clock().read(session)))
                : List.of();
    }

    @Override
    public boolean reset(String name) {
        CheckpointTables tables = CheckpointTables.of(name);
        return transaction(session -> {
            Optional<Head> found = tables.head(session, "FOR UPDATE");
            found.ifPresent(
                    head -> tables.handOver(session, new Head(null, head.generation() + 1, head.epoch() + 1), null, 0));
            return found.isPresent();
        });
    }

    @Override
    public boolean delete(String name) {
        CheckpointTables tables = CheckpointTables.of(name);
        if (transaction(session -> tables.head(session, "")).isEmpty()) {
            return false;
        }
        boolean gone = false;
        while (!gone) {
            gone = transaction(session -> tables.head(session, "FOR UPDATE")
                    .map(head -> deleteSome(session, tables, head))
                    .orElse(true));
        }
        return true;
    }

    private boolean deleteSome(Session session, CheckpointTables tables, Head locked) {
        if (tables.isLeased(session, store.clock().read(session))) {
            throw new IllegalStateException("An instance runs the checkpoint " + Text.quote(tables.name())
                    + ". Stop its listener first, or reset it.");
        }
        tables.handOver(session, new Head(locked.topic(), locked.generation(), locked.epoch() + 1), null, 0);
        return tables.deleteSome(session);
    }

    private <T> T transaction(Function<Session, T> work) {
        store.compatibility().checkUsable();
        return store.database().guarded(session -> {
            store.compatibility().require(session, Addition.CHECKPOINT);
            return work.apply(session);
        });
    }
}
