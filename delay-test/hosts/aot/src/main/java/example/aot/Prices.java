package example.aot;

import io.delaywheel.pulsar.Update;
import io.delaywheel.spring.CancelDelayed;
import io.delaywheel.spring.DelayedSend;
import io.delaywheel.spring.LatestValueListener;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Prices {

    public record Price(String item, long cents) {}

    private final CompletableFuture<Price> first = new CompletableFuture<>();

    @Transactional
    @DelayedSend(to = "aot-prices", delay = "#{#delay}", key = "#result.item()", name = "'price:' + #item")
    public Price change(String item, long cents, String delay) {
        return new Price(item, cents);
    }

    @Transactional
    @CancelDelayed(name = "'price:' + #item")
    public void keep(String item) {}

    @LatestValueListener(topic = "aot-prices")
    public void show(Update<Price> update) {
        first.complete(update.value());
    }

    public CompletableFuture<Price> first() {
        return first;
    }
}
