package io.delaywheel.camel;

import io.delaywheel.Destination;
import io.delaywheel.EngineSettings;
import io.delaywheel.Scheduler;
import io.delaywheel.camel.internal.ComponentEngine;
import io.delaywheel.camel.internal.ComponentParts;
import io.delaywheel.engine.Engine;
import io.delaywheel.pulsar.internal.schema.SchemaCheck;
import io.delaywheel.pulsar.payload.KeptOnRetry;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import io.delaywheel.pulsar.publish.DestinationSettings;
import io.delaywheel.pulsar.publish.ProducerCustomizer;
import io.delaywheel.pulsar.schema.SchemaCheckMode;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;
import org.jspecify.annotations.Nullable;

/**
 * The {@code delay:} component. It writes to the {@link Scheduler} or {@link Engine} that it is given. Given only a
 * {@link DataSource}, it runs an engine of its own while it is started, and delivers through the client of the {@code
 * pulsar} component.
 */
@Component("delay")
public final class DelayComponent extends DefaultComponent {

    @Metadata(autowired = true, description = "The wheel to write to. Its owner runs the delivery.")
    private @Nullable Scheduler scheduler;

    @Metadata(
            autowired = true,
            description = "Without a scheduler, the engine to write to. Its owner starts and closes it.")
    private @Nullable Engine engine;

    @Metadata(autowired = true, description = "Without either, the database of an engine that this component runs.")
    private @Nullable DataSource dataSource;

    @Metadata(description = "The settings of the engine that this component runs.")
    private EngineSettings settings = EngineSettings.DEFAULTS;

    @Metadata(description = "Whether that engine only stores messages, and so needs no broker.")
    private boolean scheduleOnly;

    @Metadata(description = "That engine's producer settings, for every destination.")
    private DestinationSettings destinationSettings = DestinationSettings.DEFAULTS;

    @Metadata(description = "Adjusts the Pulsar producers of that engine.")
    private ProducerCustomizer producerCustomizer = ProducerCustomizer.NONE;

    @Metadata(description = "Chooses the schema of a body and encodes it.")
    private PayloadEncoder encoder = new PayloadEncoder();

    @Metadata(description = "Whether the tag and the expiry travel with a message, so that a retry keeps them.")
    private KeptOnRetry keptOnRetry = KeptOnRetry.TAG_AND_EXPIRY;

    @Metadata(
            defaultValue = "FULL",
            description = "Without a scheduler, the strategy by which schemas are checked soon after a send.")
    private SchemaCheckMode schemaCheck = SchemaCheckMode.FULL;

    @Metadata(defaultValue = "public/default", description = "The tenant/namespace of short topic names.")
    private String namespace = Destination.DEFAULT_NAMESPACE;

    private DestinationResolver destinations = new DestinationResolver(namespace);
    private Consumer<Destination> destinationObserver = to -> {};
    private volatile @Nullable ComponentEngine own;
    private volatile @Nullable SchemaCheck check;
    private @Nullable PulsarClientSource clientsOfCheck;

    @Override
    protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters) throws Exception {
        DelayEndpoint endpoint = new DelayEndpoint(uri, this, remaining);
        setProperties(endpoint, parameters);
        return endpoint;
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        if (scheduler == null && engine == null) {
            if (dataSource == null) {
                throw new IllegalStateException("The delay component has no database. Set its dataSource, engine or"
                        + " scheduler, or bind exactly one DataSource in the registry.");
            }
            ComponentEngine created = new ComponentEngine();
            own = created; // before it opens, so that a failed start is cleaned up too
            created.start(this, dataSource);
        }
        if (scheduler == null && schemaCheck != SchemaCheckMode.OFF) {
            clientsOfCheck = PulsarClientSource.of(getCamelContext());
            SchemaCheck created = new SchemaCheck(clientsOfCheck::client, schemaCheck);
            check = created;
            created.start();
        }
    }

    @Override
    protected void doStop() throws Exception {
        ComponentEngine running = own;
        own = null;
        try (PulsarClientSource last = clientsOfCheck;
                SchemaCheck second = check) {
            check = null;
            if (running != null) {
                running.close();
            }
        }
        super.doStop();
    }

    ComponentParts parts() {
        return new ComponentParts() {
            @Override
            public Scheduler wheel() {
                return currentScheduler();
            }

            @Override
            public DestinationResolver destinations() {
                return destinations;
            }

            @Override
            public Optional<SchemaCheck> runningCheck() {
                return Optional.ofNullable(check);
            }
        };
    }

    private Scheduler currentScheduler() {
        if (scheduler != null) {
            return scheduler;
        }
        if (engine != null) {
            return engine.scheduler();
        }
        ComponentEngine running = own;
        if (running == null) {
            throw new IllegalStateException("The delay component is not started. Start its CamelContext first.");
        }
        return running.scheduler();
    }

    void announce(Destination to) {
        destinationObserver.accept(to);
    }

    /** Internal: tells the starter of each destination that the URI of a sending endpoint names from now on. */
    public void observeDestinations(Consumer<Destination> observer) {
        destinationObserver = observer;
    }

    public String getNamespace() {
        return namespace;
    }

    public void setNamespace(String namespace) {
        this.destinations = new DestinationResolver(namespace);
        this.namespace = namespace;
    }

    public @Nullable Scheduler getScheduler() {
        return scheduler;
    }

    public void setScheduler(@Nullable Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public @Nullable Engine getEngine() {
        return engine;
    }

    public void setEngine(@Nullable Engine engine) {
        this.engine = engine;
    }

    public @Nullable DataSource getDataSource() {
        return dataSource;
    }

    public void setDataSource(@Nullable DataSource dataSource) {
        this.dataSource = dataSource;
    }

    public EngineSettings getSettings() {
        return settings;
    }

    public void setSettings(EngineSettings settings) {
        this.settings = settings;
    }

    public boolean isScheduleOnly() {
        return scheduleOnly;
    }

    public void setScheduleOnly(boolean scheduleOnly) {
        this.scheduleOnly = scheduleOnly;
    }

    public DestinationSettings getDestinationSettings() {
        return destinationSettings;
    }

    public void setDestinationSettings(DestinationSettings destinationSettings) {
        this.destinationSettings = destinationSettings;
    }

    public ProducerCustomizer getProducerCustomizer() {
        return producerCustomizer;
    }

    public void setProducerCustomizer(ProducerCustomizer producerCustomizer) {
        this.producerCustomizer = producerCustomizer;
    }

    public KeptOnRetry getKeptOnRetry() {
        return keptOnRetry;
    }

    public void setKeptOnRetry(KeptOnRetry keptOnRetry) {
        this.keptOnRetry = keptOnRetry;
    }

    public SchemaCheckMode getSchemaCheck() {
        return schemaCheck;
    }

    public void setSchemaCheck(SchemaCheckMode schemaCheck) {
        this.schemaCheck = schemaCheck;
    }

    public PayloadEncoder getEncoder() {
        return encoder;
    }

    public void setEncoder(PayloadEncoder encoder) {
        this.encoder = encoder;
    }
}
