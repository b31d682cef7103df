package io.delaywheel.samples.integration;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.delaywheel.test.AutoConfigureLocalBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest(properties = "spring.datasource.url=jdbc:h2:mem:rooms")
@AutoConfigureLocalBroker
@DirtiesContext
@Tag("ci")
class RoomFlowsTest {

    @Autowired
    Reception reception;

    @Autowired
    Signs signs;

    @Test
    void aSignChangesWhenItsBookingStartsAndNotForARefusedOne() {
        Instant soon = Instant.now().plusMillis(500);
        reception.book(new Booking("attic", soon.plus(Duration.ofDays(1)), "Dee"));
        reception.book(new Booking("attic", soon, "Ada"));
        assertThatThrownBy(() -> reception.book(new Booking("attic", soon, "Bob")))
                .isInstanceOf(DuplicateKeyException.class);
        reception.book(new Booking("cellar", Instant.now().plusSeconds(1), "Cy"));

        await().atMost(30, SECONDS)
                .until(() ->
                        signs.guests().containsKey("cellar") && signs.guests().containsKey("attic"));
        assertThat(signs.guests()).isEqualTo(Map.of("attic", "Ada", "cellar", "Cy"));
    }
}
