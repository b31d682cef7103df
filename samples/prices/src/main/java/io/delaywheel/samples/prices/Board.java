package io.delaywheel.samples.prices;

import io.delaywheel.pulsar.Update;
import io.delaywheel.spring.LatestValueListener;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.springframework.stereotype.Component;

/** Shows the current prices. After a restart it fills again, and shows none of the earlier ones on the way. */
@Component
public class Board {

    final Map<String, Price> shown = new ConcurrentSkipListMap<>();

    @LatestValueListener(topic = "prices")
    void show(Update<Price> update) {
        shown.compute(update.key(), (item, old) -> update.value()); // null for a delete
    }
}
