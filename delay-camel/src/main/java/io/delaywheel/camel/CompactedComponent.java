package io.delaywheel.camel;

import io.delaywheel.Checkpoints;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedOptions;
import io.delaywheel.pulsar.payload.PayloadEncoder;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;
import org.jspecify.annotations.Nullable;

/**
 * The {@code compacted:} component. It reads with the {@link CompactedConsumerTemplate} that it is given, or else with
 * one of its own on the client of the {@code pulsar} component.
 */
@Component("compacted")
public final class CompactedComponent extends DefaultComponent {

    @Metadata(autowired = true, description = "The template to read with. Its owner closes it.")
    private @Nullable CompactedConsumerTemplate template;

    @Metadata(description = "Without a template, the limits and time-outs of the one that this component makes.")
    private CompactedOptions options = CompactedOptions.defaults();

    @Metadata(description = "Chooses the schema of an endpoint's type, as it does for the delay component.")
    private PayloadEncoder encoder = new PayloadEncoder();

    @Metadata(autowired = true, description = "Where the checkpoints of its endpoints lie.")
    private @Nullable Checkpoints checkpoints;

    private volatile @Nullable PulsarClientSource ownClient;

    @Override
    protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters) throws Exception {
        CompactedEndpoint endpoint = new CompactedEndpoint(uri, this, remaining);
        setProperties(endpoint, parameters);
        return endpoint;
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        ownClient = PulsarClientSource.of(getCamelContext());
    }

    @Override
    protected void doStop() throws Exception {
        PulsarClientSource source = ownClient;
        ownClient = null;
        if (source != null) {
            source.close();
        }
        super.doStop();
    }

    CompactedConsumerTemplate templateToReadWith() {
        if (template != null) {
            return template;
        }
        PulsarClientSource source = ownClient;
        if (source == null) {
            throw new IllegalStateException("The compacted component is not started. Start its CamelContext first.");
        }
        return new CompactedConsumerTemplate(source.client(), options);
    }

    public @Nullable CompactedConsumerTemplate getTemplate() {
        return template;
    }

    public void setTemplate(@Nullable CompactedConsumerTemplate template) {
        this.template = template;
    }

    public CompactedOptions getOptions() {
        return options;
    }

    public void setOptions(CompactedOptions options) {
        this.options = options;
    }

    public PayloadEncoder getEncoder() {
        return encoder;
    }

    public void setEncoder(PayloadEncoder encoder) {
        this.encoder = encoder;
    }

    public @Nullable Checkpoints getCheckpoints() {
        return checkpoints;
    }

    public void setCheckpoints(@Nullable Checkpoints checkpoints) {
        this.checkpoints = checkpoints;
    }
}
