package io.delaywheel.samples.prices;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.pulsar.CompactedTable;
import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "spring.datasource.url=jdbc:h2:mem:changes")
@AutoConfigureTestWheel
class PriceChangesTest {

    @Test
    void changesLeaveInDueOrderWhateverOrderTheyWerePlannedIn(@Autowired Prices prices, @Autowired TestWheel wheel) {
        prices.withdraw("tea", wheel.now().plus(Duration.ofDays(365)));
        prices.change("tea", 4, wheel.now().plus(Duration.ofDays(30)));
        prices.change("tea", 3, wheel.now().plus(Duration.ofDays(7)));

        wheel.advance(Duration.ofDays(30));

        assertThat(wheel).delivered("prices").payloads(Price.class).containsExactly(new Price(3), new Price(4));
        assertThat(wheel).pending("prices").singleElement().hasKey("tea").isDeleted();
    }

    @Test
    void theBoardAndTheTillFollowTheClock(
            @Autowired Prices prices,
            @Autowired Board board,
            @Autowired CompactedTable<Price> current,
            @Autowired TestWheel wheel) {
        prices.change("tea", 3, wheel.now().plus(Duration.ofDays(7)));
        assertThat(current.get("tea")).isEmpty();

        wheel.advance(Duration.ofDays(7));

        assertThat(current.get("tea")).contains(new Price(3));
        assertThat(board.shown).containsEntry("tea", new Price(3));
    }
}
