package io.delaywheel.samples.shop;

import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/** What {@code mvn -Pdemo} runs. It exits with 1 if a time-out is missing or early, or comes when it should not. */
public final class ShopDemo {

    private static final Duration PAYMENT_TIME = Duration.ofSeconds(4);
    private static final List<String> UNPAID = List.of("order-3", "order-4", "order-5", "order-6", "order-7");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm:ss.SSS").withZone(ZoneId.systemDefault());
    private static final String ROW = "  %-9s %-14s %-14s %9s   %s%n";

    private final Orders orders;
    private final TransactionTemplate transaction;
    private final BlockingQueue<TimeoutHandled> arrivals = new LinkedBlockingQueue<>();
    private final Tally tally = new Tally();

    private ShopDemo(ConfigurableApplicationContext shop) {
        orders = shop.getBean(Orders.class);
        transaction = shop.getBean(TransactionTemplate.class);
        shop.addApplicationListener(ApplicationListener.forPayload((Object event) -> {
            if (event instanceof TimeoutHandled timeout) {
                arrivals.add(timeout);
            }
        }));
    }

    public static void main(String[] args) throws InterruptedException {
        LocalBroker broker = LocalBroker.sharedWithProgress();
        System.out.println("Starting the shop on H2 ...");
        List<String> faults;
        try (ConfigurableApplicationContext shop = SpringApplication.run(
                ShopApplication.class,
                "--delay.pulsar.service-url=" + broker.serviceUrl(),
                "--shop.payment-time=" + PAYMENT_TIME,
                "--spring.datasource.url=jdbc:h2:file:./target/demo/" + UUID.randomUUID() + ";DB_CLOSE_ON_EXIT=FALSE",
                "--spring.main.banner-mode=off",
                "--logging.level.root=warn",
                "--logging.level.org.flywaydb=error")) {
            faults = new ShopDemo(shop).run();
        }
        System.out.println(
                faults.isEmpty()
                        ? "\nEach unpaid order timed out, none early. The paid and the rolled-back order sent nothing.\n"
                        : "\nFAILED: " + String.join("; ", faults) + "\n");
        System.exit(faults.isEmpty() ? 0 : 1);
    }

    private List<String> run() throws InterruptedException {
        placeOrders();
        watchTimeouts();
        List<String> faults = new ArrayList<>(tally.faults());
        UNPAID.stream()
                .filter(orderId -> !status(orderId).equals("CLOSED"))
                .forEach(orderId -> faults.add(orderId + " is not closed"));
        return faults;
    }

    /** The two that must send nothing go first: a time-out of theirs would be due before all others. */
    private void placeOrders() throws InterruptedException {
        System.out.printf("%nAn order must be paid within %d s.%n", PAYMENT_TIME.toSeconds());
        transaction.executeWithoutResult(checkout -> {
            orders.place(new Order("order-1", "teapot"));
            checkout.setRollbackOnly();
        });
        System.out.println("  order-1   placed, then rolled back");
        orders.place(new Order("order-2", "kettle"));
        orders.pay("order-2");
        System.out.println("  order-2   placed, then paid, which cancels its time-out");
        for (String orderId : UNPAID) {
            tally.expect(orderId, Instant.now().plus(PAYMENT_TIME));
            orders.place(new Order(orderId, "cup"));
            System.out.println("  " + orderId + "   placed");
            Thread.sleep(400);
        }
    }

    private void watchTimeouts() throws InterruptedException {
        System.out.println("\nTime-outs at the consumer:");
        System.out.printf(ROW, "order", "due", "arrival", "lateness", "status");
        TimeoutHandled next;
        while ((next = arrivals.poll(tally.isComplete() ? 1 : 30, TimeUnit.SECONDS)) != null) {
            tally.add(next);
            String lateness = Duration.between(next.due(), next.arrival()).toMillis() + " ms";
            System.out.printf(
                    ROW,
                    next.orderId(),
                    TIME.format(next.due()),
                    TIME.format(next.arrival()),
                    lateness,
                    status(next.orderId()));
        }
    }

    private String status(String orderId) {
        return orders.status(orderId).map(Enum::name).orElse("none");
    }
}
