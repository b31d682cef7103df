package io.delaywheel.internal.calendar;

import static org.assertj.core.api.Assertions.assertThat;

import io.delaywheel.Repeat;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimetableTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 */20 * * * *        | Europe/Paris
            0 15,40 1-3 * * *     | Australia/Lord_Howe
            0 0,30 0,23 * * *     | America/Santiago
            */20 10-40 1-3 * * *  | Europe/Paris
            0 0 9-17 * * MON-FRI  | America/New_York
            """)
    void aJumpOverManyDaysCountsAsAWalkDoes(String rule, ZoneId zone) {
        Timetable timetable = new Timetable(Repeat.cron(rule, zone), 0);
        Progress start = timetable.start(Instant.parse("2027-02-03T11:07:00Z").toEpochMilli());
        Random random = new Random(3);
        Progress walked = start;
        for (int stop = 0; stop < 12; stop++) {
            for (int steps = random.nextInt(1, 900); steps > 0; steps--) {
                walked = timetable.following(walked);
            }

            assertThat(timetable.latestDue(start, walked.nominal().ms() + 1).nominal())
                    .isEqualTo(walked.nominal());
        }
    }

    @Test
    void aJumpStopsAtTheLastOfItsTimes() {
        Timetable timetable =
                new Timetable(Repeat.cron("@hourly", ZoneOffset.UTC).times(100), 0);

        assertThat(timetable
                        .latestDue(timetable.start(0), Duration.ofDays(30).toMillis())
                        .nominal()
                        .ms())
                .isEqualTo(Duration.ofHours(100).toMillis());
    }
}
