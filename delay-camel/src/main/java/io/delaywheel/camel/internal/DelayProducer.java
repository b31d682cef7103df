package io.delaywheel.camel.internal;

import io.delaywheel.Receipt;
import io.delaywheel.Scheduler;
import io.delaywheel.camel.DelayEndpoint;
import io.delaywheel.camel.DelayHeaders;
import io.delaywheel.camel.internal.draft.MessageDraft;
import java.util.List;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.support.DefaultProducer;

/** Writes to the wheel on the caller's thread, and so in the caller's transaction. */
public final class DelayProducer extends DefaultProducer {

    private final DelayEndpoint endpoint;
    private final ComponentParts parts;
    private final Supplier<MessageDraft> defaults;

    /** @param defaults what the endpoint's options say */
    public DelayProducer(DelayEndpoint endpoint, ComponentParts parts, Supplier<MessageDraft> defaults) {
        super(endpoint);
        this.endpoint = endpoint;
        this.parts = parts;
        this.defaults = defaults;
    }

    @Override
    public void process(Exchange exchange) throws InvalidPayloadException {
        org.apache.camel.Message message = exchange.getMessage();
        Scheduler scheduler = parts.wheel();
        Object result;
        if (exchange.removeProperty(WheelCommand.PROPERTY) instanceof WheelCommand<?> prepared) {
            result = prepared.run(scheduler);
        } else {
            List.of(DelayHeaders.ID, DelayHeaders.DUE, DelayHeaders.OUTCOME).forEach(message::removeHeader);
            result = new ExchangeReader(endpoint, parts, defaults.get(), exchange)
                    .read()
                    .run(scheduler);
            // Only after success: a redelivery needs the same headers.
            ExchangeReader.HEADERS.forEach(message::removeHeader);
        }
        if (result instanceof Receipt receipt) {
            message.setHeader(DelayHeaders.ID, receipt.id().toString());
            message.setHeader(DelayHeaders.DUE, receipt.due());
            message.setHeader(DelayHeaders.OUTCOME, receipt.outcome());
        } else if (result instanceof Enum) {
            message.setHeader(DelayHeaders.OUTCOME, result);
        }
    }
}
