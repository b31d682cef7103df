package io.delaywheel.samples.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.spring.integration.CompactedMessageProducer;
import io.delaywheel.test.AutoConfigureTestWheel;
import io.delaywheel.test.TestWheel;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "spring.datasource.url=jdbc:h2:mem:bookings")
@AutoConfigureTestWheel
@Tag("ci")
class BookingsTest {

    @Test
    void theSignChangesAtTheStartOfNextWeeksBooking(
            @Autowired Reception reception, @Autowired TestWheel wheel, @Autowired CompactedMessageProducer doors) {
        Instant starts = wheel.now().plus(Duration.ofDays(7));
        reception.book(new Booking("attic", starts, "Ada"));

        wheel.advance(Duration.ofDays(8));

        assertThat(wheel)
                .delivered("rooms")
                .singleElement()
                .hasKey("attic")
                .hasPayload("Ada")
                .wasDeliveredAt(starts);
        assertThat(doors.isRunning()).as("reads without a broker").isFalse();
    }
}
