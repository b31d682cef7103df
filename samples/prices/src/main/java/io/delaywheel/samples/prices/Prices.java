package io.delaywheel.samples.prices;

import io.delaywheel.spring.DelayedSend;
import java.time.Instant;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/**
 * Schedules changes onto a compacted topic, with the item as the key. Pulsar alone cannot: it delays messages only for
 * shared subscriptions, and those may not read compacted.
 */
@Service
@Transactional
public class Prices {

    @DelayedSend(to = "prices", at = "#from", key = "#item")
    public Price change(String item, int euros, Instant from) {
        return new Price(euros);
    }

    @DelayedSend(to = "prices", at = "#from", key = "#item", payload = "null")
    public void withdraw(String item, Instant from) {}
}
