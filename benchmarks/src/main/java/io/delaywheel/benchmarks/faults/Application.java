package io.delaywheel.benchmarks.faults;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.Metadata;
import io.delaywheel.Scheduler;
import io.delaywheel.benchmarks.rig.JobServer;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.benchmarks.rig.TenantRouting;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.intake.Intake;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.Publisher;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionTemplate;

/** One process of the cluster: the engine with its default settings and history, on a pool and a Pulsar client of its own. */
final class Application implements AutoCloseable {

    /** The property by which the checker knows who published a copy. */
    static final String INSTANCE = "instance";

    private static final int OPEN_ATTEMPTS = 60;

    private final List<HikariDataSource> pools = new ArrayList<>();
    private final DataSource dataSource;
    private final TransactionTemplate transactions;
    private final @Nullable Intake intake;
    private final PulsarClient client;
    private final PulsarPublisher publisher;
    private final Engine engine;

    private Application(String name, String jdbcUrls, String serviceUrl, String listener, boolean history)
            throws PulsarClientException {
        for (String url : jdbcUrls.split(" ", -1)) {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(url);
            pools.add(pool);
        }
        dataSource = pools.size() == 1 ? pools.get(0) : new TenantRouting(pools);
        transactions = new TransactionTemplate(new JdbcTransactionManager(dataSource));
        client = PulsarClient.builder()
                .serviceUrl(serviceUrl)
                .listenerName(listener)
                .build();
        publisher = new PulsarPublisher(() -> client, Application::settings, ProducerCustomizer.NONE);
        EngineSettings settings = history
                ? EngineSettings.builder().historyRetention(Duration.ofDays(1)).build()
                : EngineSettings.DEFAULTS;
        engine = open(signing(publisher, name), settings);
        engine.start();
        // Several brokers mean a cluster.
        intake = serviceUrl.contains(",") ? IntakeWorkload.intake(client, engine) : null;
    }

    /** Arguments: the instance's name, the JDBC URLs with spaces between, the brokers' address, the name of its listener, and whether it knows history. */
    public static void main(String[] args) {
        JobServer.serve(() -> new Application(args[0], args[1], args[2], args[3], Boolean.parseBoolean(args[4])));
    }

    private static DestinationSettings settings(Destination to) {
        DestinationSettings usual = DestinationSettings.DEFAULTS;
        boolean exactlyOnce = Topics.isExactlyOnce(to.topic());
        return usual.withExactlyOnce(exactlyOnce);
    }

    /** A start during an outage fails, and is tried again as a supervisor would. */
    private Engine open(Publisher signing, EngineSettings settings) {
        for (int attempt = 1; ; attempt++) {
            try {
                return Engine.builder(dataSource)
                        .settings(settings)
                        .publisher(signing)
                        .open();
            } catch (RuntimeException e) {
                if (attempt == OPEN_ATTEMPTS) {
                    throw e;
                }
                LoggerFactory.getLogger(Application.class).info("Cannot start yet: {}", e.toString());
                Processes.sleep(500);
            }
        }
    }

    /** Adds {@link #INSTANCE} to each message that is published, and passes every other call on as it is. */
    private static Publisher signing(Publisher publisher, String name) {
        return (Publisher) Proxy.newProxyInstance(
                Application.class.getClassLoader(), new Class<?>[] {Publisher.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("publish")) {
                        arguments[1] = ((List<?>) arguments[1])
                                .stream()
                                        .map(message -> signed((Delivery) message, name))
                                        .toList();
                    }
                    try {
                        return method.invoke(publisher, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private static Delivery signed(Delivery message, String name) {
        Map<String, String> properties = new HashMap<>(message.metadata().properties());
        properties.put(INSTANCE, name);
        Metadata metadata = new Metadata(message.metadata().key(), false, null, null, properties);
        return new Delivery(
                message.id(),
                message.to(),
                message.due(),
                message.name(),
                message.tag(),
                message.payload(),
                metadata,
                message.repeat(),
                message.stamp());
    }

    Engine engine() {
        return engine;
    }

    int tenants() {
        return pools.size();
    }

    Scheduler scheduler() {
        return engine.scheduler();
    }

    <T> @Nullable T inTransaction(int tenant, TransactionCallback<T> work) {
        return TenantRouting.as(tenant, () -> transactions.execute(work));
    }

    @Override
    public void close() throws PulsarClientException {
        if (intake != null) {
            intake.close();
        }
        engine.close();
        publisher.close();
        client.shutdown();
        pools.forEach(HikariDataSource::close);
    }
}
