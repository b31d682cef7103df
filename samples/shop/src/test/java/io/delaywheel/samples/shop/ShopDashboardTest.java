package io.delaywheel.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.delaywheel.test.broker.LocalBroker;
import java.time.Duration;
import org.apache.pulsar.client.api.PulsarClientException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.web.client.TestRestTemplate;
import org.springframework.context.ConfigurableApplicationContext;

@Tag("ci")
class ShopDashboardTest {

    @Test
    void theDashboardShowsTheTrafficAndItsTroubleOnLoopback() throws PulsarClientException {
        try (ConfigurableApplicationContext shop = ShopDashboard.start(LocalBroker.shared(), "0")) {
            Traffic traffic = new Traffic(shop);
            traffic.fillWheel(400);
            traffic.causeTrouble();
            // Some pay at once, and a topic with nothing stored is not listed.
            for (int i = 0; i < 10; i++) {
                traffic.serveCustomer();
            }

            String endpoint = ShopDashboard.endpoint(shop);
            TestRestTemplate http = new TestRestTemplate();
            assertThat(endpoint).startsWith("http://127.0.0.1:");
            assertThat(http.getForObject(endpoint + "/dashboard", String.class)).contains("Falling due");
            await().atMost(Duration.ofSeconds(60))
                    .untilAsserted(() -> assertThat(http.getForObject(endpoint, String.class))
                            .contains(
                                    "\"DOWN\"", "\"PAUSED\"", "\"PACED\"", "3 messages are parked", "order-timeouts"));
        }
    }
}
