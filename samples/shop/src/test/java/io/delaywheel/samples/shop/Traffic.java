package io.delaywheel.samples.shop;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Destination;
import io.delaywheel.IfPending;
import io.delaywheel.Operations;
import io.delaywheel.camel.PulsarClientSource;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DelayedMessageBuilder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** Made-up customers, and a few real faults, so that the dashboard has something to show. */
final class Traffic {

    private static final int CUSTOMERS = 5_000;

    private final ApplicationContext shop;
    private final DelayTemplate delay;
    private final Random random = new Random(1);
    private int orders;

    record Notice(String customer, String text) {}

    Traffic(ApplicationContext shop) {
        this.shop = shop;
        this.delay = shop.getBean(DelayTemplate.class);
    }

    /** What a shop that has been open for a while has pending, with a campaign ahead. */
    void fillWheel(int size) {
        Instant campaign = Instant.now().plus(Duration.ofHours(15)).truncatedTo(ChronoUnit.HOURS);
        sendAll(
                size / 150,
                i -> notice("cart-reminders", "Your cart is waiting").at(within(Duration.ofHours(2))));
        sendAll(size / 2, i -> notice("review-requests", "How was your order?").at(within(Duration.ofDays(2 + i % 9))));
        sendAll(size, i -> notice("renewals", "Your plan renews soon").at(within(Duration.ofDays(40))));
        sendAll(size / 80, i -> notice("campaigns", "The sale starts now").at(campaign));
        shop.getBean(Operations.class).limitRate(Destination.of("campaigns"), 200);
    }

    /** A paused destination, one whose namespace does not exist, and messages that do not fit their topic's schema. */
    void causeTrouble() throws PulsarClientException {
        Instant now = Instant.now();
        shop.getBean(Operations.class).pause(Destination.of("newsletters"));
        sendAll(1_250, i -> notice("newsletters", "This week's offers").at(now.minusSeconds(540)));
        sendAll(37, i -> notice("partners/couriers/pickups", "Parcel ready").at(now.minusSeconds(4L * i)));

        // Lateness counts from the send, so these are made to have waited.
        shop.getBean(JdbcTemplate.class).update("UPDATE delay_message SET scheduled = due WHERE due < scheduled");

        // It stays open, so that the broker keeps the topic and its schema.
        shop.getBean(PulsarClientSource.class)
                .client()
                .newProducer(Schema.INT64)
                .topic("invoices")
                .create();
        for (int invoice : List.of(20_417, 20_433, 20_468)) {
            notice("invoices", "Please pay").name("invoice:" + invoice).at(now).send();
        }
    }

    /** One order, which may be paid, and now and then a cart that is left behind. */
    void serveCustomer() {
        Orders service = shop.getBean(Orders.class);
        String orderId = "order-" + ++orders;
        service.place(new Order(orderId, "cup"));
        if (random.nextInt(10) < 4) {
            service.pay(orderId);
        } else if (random.nextInt(10) == 0) {
            notice("cart-reminders", "Your cart is waiting")
                    .name("cart:" + random.nextInt(CUSTOMERS))
                    .ifPending(IfPending.REPLACE)
                    .delay(Duration.ofMinutes(30))
                    .send();
        }
    }

    private DelayedMessageBuilder notice(String to, String text) {
        String customer = "customer:" + random.nextInt(CUSTOMERS);
        return delay.message(new Notice(customer, text)).to(to).tag(customer).property("language", "en");
    }

    /** A time within a span from now, more likely in the afternoon than at night. */
    private Instant within(Duration span) {
        while (true) {
            Instant time = Instant.now().plusMillis(random.nextLong(span.toMillis()));
            double hour = time.atZone(ZoneId.systemDefault()).toLocalTime().toSecondOfDay() / 3600.0;
            if (random.nextDouble() < 0.55 + 0.45 * Math.cos((hour - 15) * Math.PI / 12)) {
                return time;
            }
        }
    }

    private void sendAll(int count, IntFunction<DelayedMessageBuilder> message) {
        List<DelayedMessage> messages = IntStream.range(0, count)
                .mapToObj(message)
                .map(DelayedMessageBuilder::build)
                .toList();
        delay.sendAll(messages);
    }
}
