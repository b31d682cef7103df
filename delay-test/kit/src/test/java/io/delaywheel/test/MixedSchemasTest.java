package io.delaywheel.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.spring.DelayTemplate;
import java.time.Duration;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@AutoConfigureTestWheel(checkSchemas = true)
class MixedSchemasTest {

    record Price(long cents) {}

    record Note(String text, int lines) {}

    static class Later {
        record Price(long cents, String currency) {}
    }

    @Autowired
    DelayTemplate delayTemplate;

    @Autowired
    TestWheel wheel;

    @Test
    void whatDoesNotFitTheTopicsFirstSchemaIsParked() {
        deliver(new Price(1), "text", new Note("x", 1), new Price(2));

        assertThat(wheel).delivered().payloads(Price.class).containsExactly(new Price(1), new Price(2));
        assertThat(wheel).parked("mixed").hasSize(2).first().hasPayload("text");
        assertThat(wheel).pending().isEmpty();
    }

    @Test
    void aCompatibleChangeAndPlainBytesAreTaken() {
        deliver(new Price(1), new Later.Price(2, "EUR"), new Price(3), new byte[1]);

        assertThat(wheel).delivered().hasSize(4);
    }

    @RepeatedTest(2)
    void eachTestStartsWithNoSchema(RepetitionInfo round) {
        deliver(round.getCurrentRepetition() == 1 ? "text" : new Price(1));

        assertThat(wheel).delivered().hasSize(1);
    }

    @Nested
    @AutoConfigureTestWheel
    class ByDefault {
        @Test
        void nothingIsRefused() {
            deliver(new Price(1), "text");

            assertThat(wheel).delivered().hasSize(2);
        }
    }

    private void deliver(Object... payloads) {
        for (int i = 0; i < payloads.length; i++) {
            delayTemplate.send("mixed", payloads[i], Duration.ofSeconds(i + 1L));
        }
        wheel.advance(Duration.ofMinutes(1));
    }
}
