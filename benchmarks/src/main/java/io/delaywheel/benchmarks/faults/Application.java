package io.delaywheel.benchmarks.faults;

import com.zaxxer.hikari.HikariDataSource;
import io.delaywheel.Destination;
import io.delaywheel.Metadata;
import io.delaywheel.Scheduler;
import io.delaywheel.benchmarks.rig.JobServer;
import io.delaywheel.benchmarks.rig.Processes;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import io.delaywheel.pulsar.publish.PulsarPublisher;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.Publisher;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One process of the cluster: the engine with its default settings, on a pool and a Pulsar client of its own. */
final class Application implements AutoCloseable {

    /** The property by which the checker knows who published a copy. */
    static final String INSTANCE = "instance";

    private static final int OPEN_ATTEMPTS = 60;

    private final HikariDataSource pool = new HikariDataSource();
    private final TransactionTemplate transactions = new TransactionTemplate(new JdbcTransactionManager(pool));
    private final PulsarClient client;
    private final PulsarPublisher publisher;
    private final Engine engine;

    private Application(String name, String jdbcUrl, String serviceUrl, String listener) throws PulsarClientException {
        pool.setJdbcUrl(jdbcUrl);
        client = PulsarClient.builder()
                .serviceUrl(serviceUrl)
                .listenerName(listener)
                .build();
        publisher = new PulsarPublisher(() -> client, Application::settings, ProducerCustomizer.NONE);
        engine = open(signing(publisher, name));
        engine.start();
    }

    /** Arguments: the instance's name, the JDBC URL, the broker's address, and the name of its listener. */
    public static void main(String[] args) {
        JobServer.serve(() -> new Application(args[0], args[1], args[2], args[3]));
    }

    private static DestinationSettings settings(Destination to) {
        DestinationSettings usual = DestinationSettings.DEFAULTS;
        boolean exactlyOnce = Topics.isExactlyOnce(to.topic());
        return usual.withExactlyOnce(exactlyOnce);
    }

    /** A start during an outage fails, and is tried again as a supervisor would. */
    private Engine open(Publisher signing) {
        for (int attempt = 1; ; attempt++) {
            try {
                return Engine.builder(pool).publisher(signing).open();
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

    Scheduler scheduler() {
        return engine.scheduler();
    }

    TransactionTemplate transactions() {
        return transactions;
    }

    @Override
    public void close() throws PulsarClientException {
        engine.close();
        publisher.close();
        client.shutdown();
        pool.close();
    }
}
