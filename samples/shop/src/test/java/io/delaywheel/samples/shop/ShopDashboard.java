package io.delaywheel.samples.shop;

import io.delaywheel.test.broker.LocalBroker;
import java.util.UUID;
import org.apache.pulsar.client.api.PulsarClientException;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** What {@code mvn -Pdashboard} runs: a broker and the shop, with traffic, until it is stopped. */
public final class ShopDashboard {

    private ShopDashboard() {}

    public static void main(String[] args) throws InterruptedException, PulsarClientException {
        System.out.println("\nStarting a Pulsar broker, and the shop on H2 ...");
        try (LocalBroker broker = LocalBroker.builder().start();
                ConfigurableApplicationContext shop = start(broker, System.getProperty("shop.port", "8080"))) {
            Traffic traffic = new Traffic(shop);
            traffic.fillWheel(30_000);
            traffic.causeTrouble();
            System.out.printf("%nThe dashboard is at %s/dashboard%nCtrl-C stops everything.%n%n", endpoint(shop));
            while (shop.isRunning()) {
                traffic.serveCustomer();
                Thread.sleep(100);
            }
        }
    }

    static ConfigurableApplicationContext start(LocalBroker broker, String port) {
        return new SpringApplicationBuilder(ShopApplication.class)
                .profiles("dashboard")
                .run(
                        "--server.port=" + port,
                        "--delay.pulsar.service-url=" + broker.serviceUrl(),
                        "--shop.payment-time=10s",
                        "--spring.datasource.url=jdbc:h2:file:./target/demo/" + UUID.randomUUID()
                                + ";DB_CLOSE_ON_EXIT=FALSE",
                        "--spring.main.banner-mode=off",
                        "--logging.level.root=error",
                        "--logging.level.org.apache.pulsar=off",
                        "--logging.level.io.delaywheel=warn",
                        "--logging.level.io.delaywheel.spring.actuate=info");
    }

    static String endpoint(ConfigurableApplicationContext shop) {
        return shop.getEnvironment()
                .resolvePlaceholders("http://${server.address}:${local.server.port}/actuator/delay");
    }
}
