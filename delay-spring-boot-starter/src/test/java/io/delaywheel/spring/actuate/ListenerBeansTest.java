package io.delaywheel.spring.actuate;

import static io.delaywheel.spring.actuate.Site.soon;

import io.delaywheel.Destination;
import io.delaywheel.spi.Delivery;
import io.delaywheel.spi.DeliveryListener;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.DestinationDownEvent;
import io.delaywheel.spring.TestApp;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.EventListener;

class ListenerBeansTest {

    static class Blocking implements DeliveryListener {
        final CompletableFuture<Void> released = new CompletableFuture<>();
        volatile boolean heardEvent;

        @Override
        public void delivered(Delivery message, Duration lateness) {
            released.join();
        }

        @EventListener
        void on(DestinationDownEvent event) {
            heardEvent = true;
            released.join();
        }
    }

    @Test
    @Tag("ci")
    void aBlockedBeanAndABlockedEventListenerStopNeitherDeliveryNorTheMeters() {
        try (ConfigurableApplicationContext app =
                TestApp.of(ScriptedPublisher.class, Blocking.class).start()) {
            DelayTemplate template = app.getBean(DelayTemplate.class);
            Blocking blocking = app.getBean(Blocking.class);
            app.getBean(ScriptedPublisher.class).down.put(Destination.of("dead"), "Connection refused");
            template.message("m").to("dead").delay(Duration.ZERO).send();
            soon().until(() -> blocking.heardEvent);

            for (int i = 0; i < 20; i++) {
                template.message("m").to("orders").delay(Duration.ZERO).send();
            }

            soon().until(() -> app.getBean(MeterRegistry.class)
                            .get("delay.delivered")
                            .tag("to", Destination.of("orders").topic())
                            .counter()
                            .count()
                    == 20);
            blocking.released.complete(null);
        }
    }
}
