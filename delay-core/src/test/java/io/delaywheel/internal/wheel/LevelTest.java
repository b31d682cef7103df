package io.delaywheel.internal.wheel;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LevelTest {
    @ParameterizedTest
    @CsvSource({
        "1999-01-01T00:00:00Z, SECONDS",
        "2030-01-31T10:16:59.999Z, SECONDS",
        "2030-01-31T10:17:00Z, MINUTES",
        "2030-01-31T11:59:59.999Z, MINUTES",
        "2030-01-31T12:00:00Z, HOURS",
        "2030-02-01T23:59:59.999Z, HOURS",
        "2030-02-02T00:00:00Z, DAYS"
    })
    void placesAsItsExampleSays(Instant due, Level level) {
        assertThat(Level.place(Instant.parse("2030-01-31T10:15:20Z").toEpochMilli(), due.toEpochMilli()))
                .isEqualTo(level);
    }

    /** Stored rows depend on these: the leading bytes of SHA-256("abc"). */
    @Test
    void hashesNeverChange() {
        assertThat(Hashes.of("abc")).isEqualTo(0xba7816bf8f01cfeaL);
        assertThat(Hashes.shard(Hashes.of("abc"), 64)).isEqualTo(0xea % 64);
    }
}
