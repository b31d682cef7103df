package io.delaywheel;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepeatTest {

    private static final ZoneId PARIS = ZoneId.of("Europe/Paris");
    private static final Instant NEW_YEAR = Instant.parse("2027-01-01T00:00:00Z");

    @ParameterizedTest
    @CsvFileSource(resources = "/calendar-cases.tsv", delimiter = '\t', numLinesToSkip = 2)
    void followsTheCalendar(String rule, ZoneId zone, OffsetDateTime after, String next) {
        if (next.equals("refused")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Repeat.cron(rule, zone))
                    .withMessageContaining("never fires");
            return;
        }
        List<Instant> wanted = Stream.of(next.split(" ", 0))
                .map(time -> OffsetDateTime.parse(time).toInstant())
                .toList();
        String[] words = rule.split(" ", 0);
        Repeat repeat = rule.startsWith("every")
                ? Repeat.every(
                        Period.parse(words[1]), LocalDateTime.parse(words[3]).atZone(zone))
                : Repeat.cron(rule, zone);

        assertThat(repeat.next(after.toInstant(), wanted.size())).isEqualTo(wanted);
    }

    /** Each zone's changes of the clocks from 1990 on, against every minute of the days around them. */
    @Test
    @Tag("ci")
    void agreesWithAWalkThroughEachMinuteInEveryZone() {
        Random random = new Random(15);
        for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            ZoneId zone = ZoneId.of(id);
            for (int round = 0; round < 4; round++) {
                Instant some = Instant.parse("1990-01-01T00:00:00Z").plus(Duration.ofDays(random.nextInt(45 * 365)));
                ZoneOffsetTransition change = zone.getRules().nextTransition(some);
                Instant middle = change == null ? some : change.getInstant();
                int hour = change == null ? 0 : change.getDateTimeBefore().getHour();
                Set<Integer> minutes = new TreeSet<>(
                        List.of(0, random.nextInt(60), random.nextInt(60)).subList(random.nextInt(3), 3));
                Set<Integer> hours = round == 0
                        ? IntStream.range(0, 24).boxed().collect(toSet())
                        : new TreeSet<>(
                                List.of(hour, (hour + 1) % 24, (hour + 23) % 24).subList(0, round));
                checkAround(middle, zone, minutes, hours, random);
            }
        }
    }

    private static void checkAround(
            Instant middle, ZoneId zone, Set<Integer> minutes, Set<Integer> hours, Random random) {
        Predicate<LocalDateTime> matches = time -> minutes.contains(time.getMinute()) && hours.contains(time.getHour());
        NavigableSet<Instant> wanted = new TreeSet<>();
        Instant start = middle.truncatedTo(ChronoUnit.MINUTES).minus(Duration.ofDays(3));
        for (int minute = 0; minute < 7 * 1_440; minute++) {
            Instant instant = start.plusSeconds(60L * minute);
            LocalDateTime wall = LocalDateTime.ofInstant(instant, hours.size() == 24 ? zone : ZoneOffset.UTC);
            if (matches.test(wall)) {
                wanted.add(hours.size() == 24 ? instant : wall.atZone(zone).toInstant());
            }
        }
        Repeat repeat = Repeat.cron("0 " + joined(minutes) + " " + joined(hours) + " * * *", zone);
        for (Instant after :
                List.of(middle.minus(Duration.ofDays(1)), middle.plusSeconds(random.nextInt(-3_600, 3_600)), middle)) {
            List<Instant> coming = List.copyOf(wanted.subSet(after, false, middle.plus(Duration.ofDays(2)), true));
            assertThat(repeat.next(after, coming.size()))
                    .as("%s after %s", repeat, after)
                    .isEqualTo(coming);
        }
    }

    private static String joined(Set<Integer> values) {
        return values.stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    @Test
    @Tag("ci")
    void aDailyPeriodHasTheTimesOfADailyCronInEveryZone() {
        Random random = new Random(16);
        for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            ZoneId zone = ZoneId.of(id);
            ZonedDateTime first = LocalDateTime.of(random.nextInt(1995, 2035), 7, 15, random.nextInt(4), 30)
                    .atZone(zone);
            Instant after = first.toInstant().plus(Duration.ofDays(random.nextInt(4_000)));

            assertThat(Repeat.every(Period.ofDays(1), first).next(after, 366))
                    .as("%s after %s", first, after)
                    .isEqualTo(Repeat.cron("0 30 " + first.getHour() + " * * *", zone)
                            .next(after, 366));
        }
    }

    @Test
    void aDayThatAZoneLeftOutIsNotDoubled() {
        ZonedDateTime first = LocalDateTime.parse("2011-12-29T09:00").atZone(ZoneId.of("Pacific/Apia"));

        assertThat(Repeat.every(Period.ofDays(1), first).next(first.toInstant(), 2))
                .containsExactly(Instant.parse("2011-12-30T19:00:00Z"), Instant.parse("2011-12-31T19:00:00Z"));
    }

    @Test
    void aFirstTimeInTheSecondHalfOfAnOverlapIsNotEarly() {
        ZonedDateTime first = ZonedDateTime.parse("2027-10-31T02:30+01:00[Europe/Paris]");

        assertThat(Repeat.every(Period.ofDays(1), first).next(NEW_YEAR, 1)).containsExactly(first.toInstant());
    }

    @Test
    void timesCountFromTheFirstTime() {
        assertThat(Repeat.every(Duration.ofHours(1), NEW_YEAR).times(3).next(NEW_YEAR, 5))
                .containsExactly(NEW_YEAR.plusSeconds(3_600), NEW_YEAR.plusSeconds(7_200));
    }

    @Test
    void untilIsTheLastInstantThatCounts() {
        assertThat(Repeat.cron("@hourly", PARIS)
                        .until(NEW_YEAR.plusSeconds(7_200))
                        .next(NEW_YEAR, 5))
                .hasSize(2);
    }

    @Test
    void noRuleFiresAfterTheYear9999() {
        assertThat(Repeat.cron("@daily", PARIS).until(Instant.MAX).next(Instant.MAX, 5))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0 0 8 * * mon-fri", "  0  0\t8 * * MON-FRI\n", "0\u00a00 8 * * Mon-Fri"})
    void aRuleAsPeopleTypeItIsTheSameRule(String typed) {
        assertThat(Repeat.cron(typed, PARIS)).isEqualTo(Repeat.cron("0 0 8 * * MON-FRI", PARIS));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            0 8 * * *         | Write '0 0 8 * * *'
            0 0 8 * * * 2027  | In place of a year, give until
            0 0 25 * * *      | cannot be read
            @fortnightly      | @daily
            0 0 0 31 4 *      | never fires
            ""                | needs six
            every day at nine | needs six
            """)
    void aBadCronRuleIsRefusedWithItsFix(String rule, String fix) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Repeat.cron(rule, PARIS))
                .withMessageContaining(fix);
    }

    @Test
    void cronWithoutAZoneIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Repeat.cron("@daily", null))
                .withMessageContaining("has no zone");
    }

    @Test
    void aPeriodUnderASecondIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Repeat.every(Duration.ofMillis(999), NEW_YEAR))
                .withMessageContaining("one second or more");
    }

    @ParameterizedTest
    @ValueSource(strings = {"P0D", "P-1M", "P1M-1D", "P101Y"})
    void aPeriodThatDoesNotMoveForwardOrIsTooLongIsRefused(Period period) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Repeat.every(period, NEW_YEAR.atZone(PARIS)))
                .withMessageContaining("period");
    }

    @Test
    void zeroTimesAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Repeat.cron("@daily", PARIS).times(0))
                .withMessageContaining("never fires");
    }
}
