package io.delaywheel.camel;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.Checkpoints;
import io.delaywheel.camel.internal.CompactedConsumer;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Times;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.pulsar.internal.memory.Sizes;
import io.delaywheel.spi.Checkpoint;
import java.util.Collection;
import java.util.Optional;
import org.apache.camel.Category;
import org.apache.camel.Consumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Receive the latest value of every key of a compacted Pulsar topic, and then every change. */
@UriEndpoint(
        firstVersion = "0.1.0",
        scheme = "compacted",
        title = "Compacted",
        syntax = "compacted:topic",
        consumerOnly = true,
        category = Category.MESSAGING,
        headersClass = CompactedHeaders.class)
public final class CompactedEndpoint extends DefaultEndpoint {

    @UriPath(description = "The topic: a short or full name.")
    @Metadata(required = true)
    private String topic;

    @UriParam(description = "The class of the values, such as java.lang.String. Without it or a schema, bytes.")
    private @Nullable Class<?> type;

    @UriParam(defaultValue = "NONE", description = "The kind of schema to derive from the type. NONE infers it.")
    private SchemaType schemaType = SchemaType.NONE;

    @UriParam(description = "The schema to read with, in place of a derived one.")
    private @Nullable Schema<?> schema;

    @UriParam(
            description =
                    "The keys that the route holds already, read at each start. Those that are gone come as deletes.")
    private @Nullable Collection<String> knownKeys;

    @UriParam(
            description =
                    "The name of a checkpoint. Each exchange then commits with it, and a restart brings only what has changed.")
    private @Nullable String checkpoint;

    @UriParam(description = "Whether to send one empty exchange when every key that was live at the start has come.")
    private boolean signalCaughtUp;

    @UriParam(description = "The most exchanges after one freshness check. By default, the template's.")
    private @Nullable Integer batchSize;

    @UriParam(description = "The first pause after a failure, with its unit. By default, the template's.")
    private @Nullable String firstBackoff;

    @UriParam(description = "The memory for keys and values, with its unit, such as 64MB. By default, the template's.")
    private @Nullable String maxMemorySize;

    CompactedEndpoint(String uri, CompactedComponent component, String topic) {
        super(uri, component);
        this.topic = topic;
    }

    @Override
    public CompactedComponent getComponent() {
        return (CompactedComponent) super.getComponent();
    }

    @Override
    public Producer createProducer() {
        throw new UnsupportedOperationException(
                "A compacted: endpoint only reads. Write to its topic with delay: or pulsar:.");
    }

    @Override
    public Consumer createConsumer(Processor processor) throws Exception {
        CompactedConsumer<?> consumer =
                new CompactedConsumer<>(this, processor, schemaToReadWith(), this::newTemplate, this::checkpointToRun);
        configureConsumer(consumer);
        return consumer;
    }

    private Schema<?> schemaToReadWith() {
        if (schema != null && (type != null || schemaType != SchemaType.NONE)) {
            throw new IllegalArgumentException("A schema is given beside type or schemaType. Give one of them.");
        }
        return schema != null
                ? schema
                : getComponent().getEncoder().schemaFor(requireNonNullElse(type, byte[].class), schemaType);
    }

    private Optional<Checkpoint> checkpointToRun() {
        if (checkpoint == null) {
            return Optional.empty();
        }
        if (knownKeys != null) {
            throw new IllegalArgumentException(
                    "A checkpoint knows the keys that the route holds. Leave knownKeys out.");
        }
        Checkpoints checkpoints = getComponent().getCheckpoints();
        if (checkpoints == null) {
            throw new IllegalStateException("The checkpoint " + Text.quote(checkpoint)
                    + " needs the wheel's database. With Spring Boot, leave delay.enabled on."
                    + " Otherwise give the compacted component engine.checkpoints().");
        }
        return Optional.of(checkpoints.named(checkpoint));
    }

    /** A new one, which the caller closes. */
    private CompactedConsumerTemplate newTemplate() {
        CompactedConsumerTemplate shared = getComponent().templateToReadWith();
        CompactedOptions options = shared.options();
        if (batchSize != null) {
            options = options.withBatchSize(batchSize);
        }
        if (firstBackoff != null) {
            options = options.withFirstBackoff(Times.duration(firstBackoff));
        }
        if (maxMemorySize != null) {
            options = options.withMaxMemoryBytes(Sizes.parse("maxMemorySize", maxMemorySize));
        }
        return shared.withOptions(options);
    }

    public String getTopic() {
        return topic;
    }

    public void setTopic(String topic) {
        this.topic = topic;
    }

    public @Nullable Class<?> getType() {
        return type;
    }

    public void setType(@Nullable Class<?> type) {
        this.type = type;
    }

    public SchemaType getSchemaType() {
        return schemaType;
    }

    public void setSchemaType(SchemaType schemaType) {
        this.schemaType = schemaType;
    }

    public @Nullable Schema<?> getSchema() {
        return schema;
    }

    public void setSchema(@Nullable Schema<?> schema) {
        this.schema = schema;
    }

    public @Nullable Collection<String> getKnownKeys() {
        return knownKeys;
    }

    public void setKnownKeys(@Nullable Collection<String> knownKeys) {
        this.knownKeys = knownKeys;
    }

    public @Nullable String getCheckpoint() {
        return checkpoint;
    }

    public void setCheckpoint(@Nullable String checkpoint) {
        this.checkpoint = checkpoint;
    }

    public boolean isSignalCaughtUp() {
        return signalCaughtUp;
    }

    public void setSignalCaughtUp(boolean signalCaughtUp) {
        this.signalCaughtUp = signalCaughtUp;
    }

    public @Nullable Integer getBatchSize() {
        return batchSize;
    }

    public void setBatchSize(@Nullable Integer batchSize) {
        this.batchSize = batchSize;
    }

    public @Nullable String getFirstBackoff() {
        return firstBackoff;
    }

    public void setFirstBackoff(@Nullable String firstBackoff) {
        this.firstBackoff = firstBackoff;
    }

    public @Nullable String getMaxMemorySize() {
        return maxMemorySize;
    }

    public void setMaxMemorySize(@Nullable String maxMemorySize) {
        this.maxMemorySize = maxMemorySize;
    }
}
