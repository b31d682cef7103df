package io.delaywheel.samples.shop;

import io.delaywheel.Due;
import jakarta.annotation.PreDestroy;
import java.time.Instant;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** An ordinary Pulsar consumer, with a client of its own. It could as well be another service. */
@Component
class TimeoutConsumer {

    private static final Logger log = LoggerFactory.getLogger(TimeoutConsumer.class);

    private final Orders orders;
    private final ApplicationEventPublisher events;
    private final PulsarClient client;

    TimeoutConsumer(Orders orders, ApplicationEventPublisher events, @Value("${delay.pulsar.service-url}") String url)
            throws PulsarClientException {
        this.orders = orders;
        this.events = events;
        this.client = PulsarClient.builder().serviceUrl(url).build();
    }

    /** Pulsar's own deliverAt would hand a message to this Failover subscription at once. */
    @EventListener(ApplicationReadyEvent.class)
    void subscribe() throws PulsarClientException {
        client.newConsumer(Schema.JSON(OrderTimeout.class))
                .topic("order-timeouts")
                .subscriptionName("shop")
                .subscriptionType(SubscriptionType.Failover)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .messageListener(this::receive)
                .subscribe();
    }

    private void receive(Consumer<OrderTimeout> consumer, Message<OrderTimeout> message) {
        Instant arrival = Instant.now();
        try {
            String orderId = message.getValue().orderId();
            orders.closeIfUnpaid(orderId);
            consumer.acknowledge(message);
            Instant due = Instant.ofEpochMilli(Long.parseLong(message.getProperty(Due.PROPERTY)));
            events.publishEvent(new TimeoutHandled(orderId, due, arrival));
        } catch (PulsarClientException | RuntimeException e) {
            log.warn("Time-out {} failed, and will come again", message.getMessageId(), e);
            consumer.negativeAcknowledge(message);
        }
    }

    @PreDestroy
    void close() throws PulsarClientException {
        client.close();
    }
}
