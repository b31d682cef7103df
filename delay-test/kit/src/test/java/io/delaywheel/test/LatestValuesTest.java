package io.delaywheel.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Payload;
import io.delaywheel.pulsar.CompactedConsumerTemplate;
import io.delaywheel.pulsar.CompactedTable;
import io.delaywheel.pulsar.Update;
import io.delaywheel.spring.DelayTemplate;
import io.delaywheel.spring.LatestValueListener;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Tables and listeners read what the stepped wheel delivers, with no broker. */
@SpringBootTest
@AutoConfigureTestWheel
@Import(LatestValuesTest.Readers.class)
class LatestValuesTest {
    public record Price(int cents) {}

    static class Readers {
        final Map<String, Price> shown = new ConcurrentHashMap<>();
        final Map<String, Price> copied = new ConcurrentHashMap<>();

        @LatestValueListener(topic = "prices")
        void show(Update<Price> update) {
            shown.compute(update.key(), (key, old) -> update.value());
        }

        @LatestValueListener(topic = "prices", checkpoint = "copy")
        void copy(List<Update<Price>> updates) {
            updates.forEach(update -> copied.compute(update.key(), (key, old) -> update.value()));
        }

        @Autowired
        DelayTemplate delayTemplate;

        @LatestValueListener(topic = "offers")
        void accept(Update<Price> offer) {
            if (!offer.isDeleted()) {
                delayTemplate
                        .message(offer.value())
                        .to("prices")
                        .key(offer.key())
                        .delay(Duration.ZERO)
                        .send();
            }
        }

        @Bean
        CompactedTable<Price> prices(CompactedConsumerTemplate template) {
            return template.table("prices", Schema.JSON(Price.class));
        }
    }

    @Autowired
    TestWheel wheel;

    @Autowired
    DelayTemplate delayTemplate;

    @Autowired
    Readers readers;

    @Autowired
    CompactedTable<Price> table;

    @RepeatedTest(2)
    void eachTestStartsEmptyAndAnAdvanceReturnsOnceAllHaveFollowed() {
        schedule("tea", new Price(3), 1);
        schedule("jam", new Price(5), 1);
        schedule("tea", Payload.delete(), 2);
        assertAllHold(Map.of());

        wheel.advance(Duration.ofDays(1));
        assertAllHold(Map.of("tea", new Price(3), "jam", new Price(5)));

        wheel.advance(Duration.ofDays(1));
        assertAllHold(Map.of("jam", new Price(5)));
    }

    @Test
    void whatAListenerSendsForNowLeavesInTheSameAdvance() {
        delayTemplate
                .message(new Price(2))
                .to("offers")
                .key("tea")
                .delay(Duration.ofDays(1))
                .send();

        wheel.advance(Duration.ofDays(1));

        assertAllHold(Map.of("tea", new Price(2)));
    }

    private void schedule(String key, Object value, int days) {
        delayTemplate
                .message(value)
                .to("prices")
                .key(key)
                .delay(Duration.ofDays(days))
                .send();
    }

    private void assertAllHold(Map<String, Price> expected) {
        assertThat(List.of(table.asMap(), readers.shown, readers.copied)).containsOnly(expected);
    }
}
