package io.delaywheel.benchmarks.app;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.CompletionHandler;
import com.github.kagkarlsson.scheduler.task.SchedulableInstance;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.Schedules;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * db-scheduler set up for throughput: lock-and-fetch polling, many threads, payloads stored as they are, and only the
 * index that polling needs. Each task publishes its message and waits for the broker, as at-least-once requires.
 */
final class DbSchedulerSubject implements Subject {

    /** More than its documented set-ups have, since a thread waits for the broker. */
    private static final int THREADS = Integer.getInteger("peer.threads", 300);

    private static final int POOL_SIZE = 60;

    private final HikariDataSource pool = new HikariDataSource();
    private final AtomicLong ids = new AtomicLong(System.currentTimeMillis() * 1_000_000);
    private final boolean postgresql;
    private final PulsarSubject pulsar;
    private final Task<byte[]> task;
    private final Task<byte[]> daily;
    private final Scheduler scheduler;
    private final SchedulerClient client;
    private final TransactionTemplate transaction;

    DbSchedulerSubject(String broker, String url) throws PulsarClientException {
        postgresql = url.startsWith("jdbc:postgresql:");
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(POOL_SIZE);
        pool.addDataSourceProperty(postgresql ? "reWriteBatchedInserts" : "rewriteBatchedStatements", "true");
        createTable();
        pulsar = new PulsarSubject(broker, false);
        task = Tasks.oneTime("publish", byte[].class).execute((instance, context) -> publish(instance));
        // What its recurring tasks with a schedule of their own do, less the decoding of that schedule.
        daily = Tasks.custom("daily", byte[].class).execute((instance, context) -> {
            publish(instance);
            LocalTime time = LocalTime.ofInstant(context.getExecution().executionTime, Probe.ZONE);
            return new CompletionHandler.OnCompleteReschedule<>(Schedules.daily(Probe.ZONE, time));
        });
        scheduler = Scheduler.create(StatementCounter.around(pool), task, daily)
                .threads(THREADS)
                .pollUsingLockAndFetch(4.0, 20.0)
                .pollingInterval(Duration.ofMillis(100))
                .serializer(new PlainBytes())
                .alwaysPersistTimestampInUTC()
                .build();
        client = SchedulerClient.Builder.create(new TransactionAwareDataSourceProxy(pool), task, daily)
                .serializer(new PlainBytes())
                .build();
        transaction = new TransactionTemplate(new DataSourceTransactionManager(pool));
        scheduler.start();
    }

    private void createTable() {
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        jdbc.execute("""
                CREATE TABLE scheduled_tasks (
                  task_name VARCHAR(100) NOT NULL, task_instance VARCHAR(100) NOT NULL, task_data BYTES,
                  execution_time INSTANT NOT NULL, picked BOOLEAN NOT NULL, picked_by VARCHAR(100),
                  last_success INSTANT NULL, last_failure INSTANT NULL, consecutive_failures INT,
                  last_heartbeat INSTANT NULL, version BIGINT NOT NULL, priority SMALLINT,
                  PRIMARY KEY (task_name, task_instance))""".replace("BYTES", postgresql ? "BYTEA" : "BLOB")
                .replace("INSTANT", postgresql ? "TIMESTAMPTZ" : "DATETIME(6)"));
        jdbc.execute("CREATE INDEX by_execution_time ON scheduled_tasks (execution_time)");
    }

    /**
     * The id of a named message is its name, by which it could be cancelled, and its data starts with a line of topic,
     * key and tag. Any other id carries the topic and key, as in {@code 17 orders k3}.
     */
    private SchedulableInstance<byte[]> instance(Probe probe) {
        Instant due = Instant.ofEpochMilli(probe.dueMillis());
        byte[] payload = PulsarSubject.payload(probe);
        if (probe.shape().isNamed()) {
            byte[] head =
                    (probe.topic() + " " + probe.key() + " " + probe.tag() + "\n").getBytes(StandardCharsets.UTF_8);
            byte[] data = ByteBuffer.allocate(head.length + payload.length)
                    .put(head)
                    .put(payload)
                    .array();
            return SchedulableInstance.of(
                    (probe.shape() == Shape.SERIES ? daily : task).instance(probe.name(), data), due);
        }
        String id = ids.incrementAndGet() + " " + probe.topic() + (probe.key() == null ? "" : " " + probe.key());
        return SchedulableInstance.of(task.instance(id, payload), due);
    }

    private void publish(TaskInstance<byte[]> instance) {
        String[] parts = instance.getId().split(" ", 3);
        byte[] data = instance.getData();
        TypedMessageBuilder<byte[]> message =
                parts.length == 1 ? named(data) : pulsar.message(parts[1], parts.length > 2 ? parts[2] : null, data);
        message.sendAsync().join();
    }

    private TypedMessageBuilder<byte[]> named(byte[] data) {
        int end = 0;
        while (data[end] != '\n') {
            end++;
        }
        String[] head = new String(data, 0, end, StandardCharsets.UTF_8).split(" ", 3);
        return pulsar.named(head[0], head[1], head[2], Arrays.copyOfRange(data, end + 1, data.length));
    }

    @Override
    public void schedule(Probe probe) {
        // A batch of one is a bare INSERT, where scheduleIfNotExists would look first.
        scheduleAll(List.of(probe));
    }

    @Override
    public void scheduleAll(List<Probe> probes) {
        List<SchedulableInstance<?>> instances =
                probes.stream().<SchedulableInstance<?>>map(this::instance).toList();
        transaction.executeWithoutResult(status -> client.scheduleBatch(instances));
    }

    @Override
    public void hold(String topic, boolean held) {
        if (held) {
            scheduler.pause();
        } else {
            // Fresh statistics, so that the peer never loses to a bad plan.
            new JdbcTemplate(pool).execute(postgresql ? "ANALYZE scheduled_tasks" : "ANALYZE TABLE scheduled_tasks");
            scheduler.resume();
            scheduler.triggerCheckForDueExecutions();
        }
    }

    @Override
    public void close() {
        scheduler.stop();
        pulsar.close();
        pool.close();
    }

    private static final class PlainBytes implements Serializer {

        @Override
        public byte[] serialize(Object data) {
            return (byte[]) data;
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] bytes) {
            return type.cast(bytes);
        }
    }
}
