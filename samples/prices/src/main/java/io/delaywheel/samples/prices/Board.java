package io.delaywheel.samples.prices;

import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedListener;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.client.api.Schema;
import org.springframework.stereotype.Component;

/** Follows the current prices. After a restart it fills again, and shows none of the earlier ones on the way. */
@Component
public class Board implements AutoCloseable {

    private final Map<String, Price> shown = new ConcurrentHashMap<>();
    private final CompactedListener listener;

    Board(CompactedConsumerTemplate template) {
        listener = template.listen("prices", Schema.JSON(Price.class), update -> {
            if (update.isDeleted()) {
                shown.remove(update.key());
            } else {
                shown.put(update.key(), update.value());
            }
        });
    }

    /** Whether the board has filled. */
    public boolean isReady() {
        return listener.isCaughtUp();
    }

    public Map<String, Price> prices() {
        return new TreeMap<>(shown);
    }

    @Override
    public void close() {
        listener.close();
    }
}
