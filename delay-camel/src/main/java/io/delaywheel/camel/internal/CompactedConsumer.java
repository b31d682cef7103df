package io.delaywheel.camel.internal;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.camel.CompactedEndpoint;
import io.delaywheel.camel.CompactedHeaders;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedHandler;
import io.delaywheel.pulsar.Update;
import io.delaywheel.spi.Checkpoint;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.camel.CamelExchangeException;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.apache.camel.support.DefaultConsumer;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/** Runs a route as the handler of a listener. A failed exchange has its key tried again, with the then-latest value. */
public final class CompactedConsumer<T> extends DefaultConsumer {

    private final CompactedEndpoint endpoint;
    private final Schema<T> schema;
    private final Supplier<CompactedConsumerTemplate> newTemplate;
    private final Supplier<Optional<Checkpoint>> checkpoint;
    private @Nullable CompactedConsumerTemplate template;

    /** @param newTemplate makes a template at each start, which this consumer closes */
    public CompactedConsumer(
            CompactedEndpoint endpoint,
            Processor processor,
            Schema<T> schema,
            Supplier<CompactedConsumerTemplate> newTemplate,
            Supplier<Optional<Checkpoint>> checkpoint) {
        super(endpoint, processor);
        this.checkpoint = checkpoint;
        this.endpoint = endpoint;
        this.schema = schema;
        this.newTemplate = newTemplate;
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        Optional<Checkpoint> resumed = checkpoint.get();
        template = newTemplate.get();
        if (resumed.isPresent()) {
            template.resume(endpoint.getTopic(), schema, resumed.get(), new RouteHandler());
        } else {
            template.listen(
                    endpoint.getTopic(),
                    schema,
                    requireNonNullElse(endpoint.getKnownKeys(), List.of()),
                    new RouteHandler());
        }
    }

    @Override
    protected void doStop() throws Exception {
        if (template != null) {
            template.close();
            template = null;
        }
        super.doStop();
    }

    private final class RouteHandler implements CompactedHandler<T> {
        private final boolean checkpointed = endpoint.getCheckpoint() != null;

        @Override
        public void onUpdate(Update<T> update) throws Exception {
            Exchange exchange = exchangeFor(update);
            try {
                exchange.getIn().setBody(update.value());
                // This keeps the route on the thread of the checkpoint's transaction.
                exchange.getExchangeExtension().setTransacted(checkpointed);
                getProcessor().process(exchange);
                if (checkpointed
                        && exchange.getExchangeExtension().isErrorHandlerHandledSet()
                        && exchange.getExchangeExtension().isErrorHandlerHandled()) {
                    throw new CamelExchangeException(
                            "The route failed, and its checkpoint does not pass the key", exchange);
                }
                if (exchange.getException() != null) {
                    throw exchange.getException();
                }
                if (exchange.isRollbackOnly() || exchange.isRollbackOnlyLast()) {
                    throw new CamelExchangeException("The route rolled back", exchange);
                }
            } finally {
                releaseExchange(exchange, false);
            }
        }

        @Override
        public void onCaughtUp() {
            if (endpoint.isSignalCaughtUp()) {
                Exchange exchange = createExchange(false);
                try {
                    exchange.getIn().setHeader(CompactedHeaders.CAUGHT_UP, true);
                    getProcessor().process(exchange);
                } catch (Exception e) {
                    getExceptionHandler().handleException("The route failed at the caught-up signal", exchange, e);
                } finally {
                    releaseExchange(exchange, false);
                }
            }
        }

        @Override
        public void onUndecodable(Update<T> update) {
            if (wantsFailures()) {
                Exchange exchange = exchangeFor(update);
                try {
                    getExceptionHandler()
                            .handleException(
                                    "A value does not decode",
                                    exchange,
                                    update.failure().orElseThrow());
                } finally {
                    releaseExchange(exchange, false);
                }
            }
        }

        @Override
        public void onReadFailure(RuntimeException failure) {
            if (wantsFailures()) {
                getExceptionHandler().handleException("Freshness cannot be checked", failure);
            }
        }

        /** Camel's default handler would only log them a second time. */
        private boolean wantsFailures() {
            return endpoint.isBridgeErrorHandler() || endpoint.getExceptionHandler() != null;
        }

        private Exchange exchangeFor(Update<T> update) {
            Exchange exchange = createExchange(false);
            Message message = exchange.getIn();
            message.setHeader(CompactedHeaders.TOPIC, update.topic());
            message.setHeader(CompactedHeaders.KEY, update.key());
            message.setHeader(CompactedHeaders.DELETED, update.isDeleted());
            message.setHeader(CompactedHeaders.PROPERTIES, update.properties());
            update.publishTime().ifPresent(time -> message.setHeader(CompactedHeaders.PUBLISH_TIME, time));
            update.eventTime().ifPresent(time -> message.setHeader(CompactedHeaders.EVENT_TIME, time));
            return exchange;
        }
    }
}
