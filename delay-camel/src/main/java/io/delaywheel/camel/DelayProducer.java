package io.delaywheel.camel;

import io.delaywheel.Receipt;
import io.delaywheel.Scheduler;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.support.DefaultProducer;

/** Writes to the wheel on the caller's thread, and so in the caller's transaction. */
final class DelayProducer extends DefaultProducer {

    private final DelayEndpoint endpoint;

    DelayProducer(DelayEndpoint endpoint) {
        super(endpoint);
        this.endpoint = endpoint;
    }

    @Override
    public void process(Exchange exchange) throws InvalidPayloadException {
        org.apache.camel.Message message = exchange.getMessage();
        Scheduler scheduler = endpoint.getComponent().wheel();
        Object result;
        if (exchange.removeProperty(Command.PROPERTY) instanceof Command<?> prepared) {
            result = prepared.run(scheduler);
        } else {
            List.of(DelayHeaders.ID, DelayHeaders.DUE, DelayHeaders.OUTCOME).forEach(message::removeHeader);
            result = new ExchangeReader(endpoint, exchange).read().run(scheduler);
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
