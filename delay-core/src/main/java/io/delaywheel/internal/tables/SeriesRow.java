package io.delaywheel.internal.tables;

import static java.util.Objects.requireNonNullElse;

import io.delaywheel.IfMissed;
import io.delaywheel.Repeat;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.calendar.Nominal;
import io.delaywheel.internal.calendar.Progress;
import io.delaywheel.internal.calendar.Stretch;
import io.delaywheel.internal.calendar.Timetable;
import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.jdbc.Table;
import io.delaywheel.internal.wheel.Hashes;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code delay_series}.
 *
 * @param id the id of the series, and of the row of {@code delay_message} that holds its message
 * @param bytes the size of that message, so that a batch can be bounded before any payload is read
 * @param dueMs when the first occurrence that is not stored yet is to leave; null if paused, or if there is none
 * @param wakeMs when the series is next looked at; null if paused
 */
public record SeriesRow(
        UUID id,
        Definition definition,
        Past past,
        int bytes,
        boolean paused,
        Progress progress,
        List<Outstanding> outstanding,
        @Nullable Long dueMs,
        @Nullable Long wakeMs) {

    /** All columns but the id, which is last in {@link #TABLE} so that an insert and an update take the same values. */
    static final String VALUES = """
            rule TEXT, zone TEXT, until_ms BIGINT, times BIGINT, if_missed INT, spread_ms BIGINT, since BIGINT,
            former TEXT, bytes INT, paused INT,
            passed BIGINT, passed_count BIGINT, nominal BIGINT, wall BIGINT, occurrence BIGINT, moved BIGINT,
            outstanding BYTEA, due BIGINT, wake BIGINT""";

    static final Table TABLE = Table.of("delay_series", VALUES + ", id UUID");
    static final String COLUMNS = TABLE.join(", ", Table.Column::name);

    /** Each at the index that stands for it in the table. */
    private static final List<IfMissed> IF_MISSED = List.of(IfMissed.LATEST, IfMissed.ALL, IfMissed.SKIP);

    private static final int OUTSTANDING_BYTES = 8 * Long.BYTES;
    private static final long NOT_MOVED = -1;

    /** A rule and a spread as they are stored, which this JVM may be unable to read. */
    public record Definition(
            String rule,
            @Nullable String zone,
            @Nullable Long untilMs,
            @Nullable Long times,
            int ifMissed,
            long spreadMs) {

        public static Definition of(Repeat repeat, @Nullable Duration spread) {
            return new Definition(
                    repeat.rule(),
                    repeat.zone() == null ? null : repeat.zone().getId(),
                    repeat.until() == null ? null : repeat.until().toEpochMilli(),
                    repeat.times(),
                    IF_MISSED.indexOf(repeat.ifMissed()),
                    spread == null ? 0 : spread.toMillis());
        }

        /** Whether both have the same endless row of nominal times. */
        public boolean hasTheTimesOf(Definition other) {
            return rule.equals(other.rule) && Objects.equals(zone, other.zone);
        }

        /**
         * The due times for the message of a series.
         *
         * @throws UnreadableRowException if this JVM does not know the zone, or the row is damaged
         */
        public Timetable timetable(MessageRow template, Past past) {
            try {
                Repeat repeat = new Repeat(
                        rule,
                        zone == null ? null : ZoneId.of(zone),
                        untilMs == null ? null : Instant.ofEpochMilli(untilMs),
                        times,
                        IF_MISSED.get(ifMissed));
                return new Timetable(repeat, Hashes.share(template.keyHash(), spreadMs), past.decode());
            } catch (RuntimeException e) {
                throw new UnreadableRowException(
                        "The rule of the series " + Text.quote(template.name()) + " cannot be read (" + Text.reason(e)
                                + "). Update this JVM's time zones, or cancel the series and send it anew.",
                        e);
            }
        }
    }

    /**
     * A {@link Timetable.Since} as it is stored.
     *
     * @param former a line for each rule: its three limits, its zone or a dash, and its text
     */
    public record Past(long sinceMs, String former) {

        public static Past of(Timetable.Since since) {
            return new Past(
                    since.ms(),
                    since.former().stream()
                            .map(one -> one.afterMs() + " " + one.lastMs() + " " + one.lastNumber() + " "
                                    + (one.zone() == null ? "-" : one.zone().getId()) + " " + one.rule())
                            .collect(Collectors.joining("\n")));
        }

        private Timetable.Since decode() {
            return new Timetable.Since(
                    sinceMs,
                    former.lines()
                            .map(line -> line.split(" ", 5))
                            .map(parts -> new Stretch(
                                    parts[4],
                                    parts[3].equals("-") ? null : ZoneId.of(parts[3]),
                                    Long.parseLong(parts[0]),
                                    Long.parseLong(parts[1]),
                                    Long.parseLong(parts[2])))
                            .toList());
        }
    }

    /** An occurrence that may still be stored, with the place at which the series made it. */
    public record Outstanding(UUID id, Progress progress) {}

    public List<UUID> outstandingIds() {
        return outstanding.stream().map(Outstanding::id).toList();
    }

    static SeriesRow read(Row row) throws SQLException {
        Definition definition = new Definition(
                row.nextText(),
                row.nextTextOrNull(),
                row.nextLongOrNull(),
                row.nextLongOrNull(),
                row.nextInt(),
                row.nextLong());
        Past past = new Past(row.nextLong(), row.nextText());
        int bytes = row.nextInt();
        boolean paused = row.nextInt() != 0;
        long passedMs = row.nextLong();
        long count = row.nextLong();
        Nominal next = new Nominal(row.nextLong(), row.nextLong(), row.nextLong());
        Progress progress = new Progress(passedMs, count, next.number() == 0 ? null : next, row.nextLongOrNull());
        List<Outstanding> outstanding = decode(row.nextBytes());
        Long dueMs = row.nextLongOrNull();
        Long wakeMs = row.nextLongOrNull();
        return new SeriesRow(row.nextId(), definition, past, bytes, paused, progress, outstanding, dueMs, wakeMs);
    }

    Object[] values() {
        Nominal next = progress.next();
        return new Object[] {
            definition.rule(),
            definition.zone(),
            definition.untilMs(),
            definition.times(),
            definition.ifMissed(),
            definition.spreadMs(),
            past.sinceMs(),
            past.former(),
            bytes,
            paused ? 1 : 0,
            progress.passedMs(),
            progress.count(),
            next == null ? null : next.ms(),
            next == null ? null : next.wallMs(),
            next == null ? null : next.number(),
            progress.movedMs(),
            encode(),
            dueMs,
            wakeMs,
            id
        };
    }

    private byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(outstanding.size() * OUTSTANDING_BYTES);
        for (Outstanding one : outstanding) {
            Nominal nominal = one.progress().nominal();
            out.putLong(one.id().getMostSignificantBits()).putLong(one.id().getLeastSignificantBits());
            out.putLong(one.progress().passedMs()).putLong(one.progress().count());
            out.putLong(nominal.ms()).putLong(nominal.wallMs()).putLong(nominal.number());
            out.putLong(requireNonNullElse(one.progress().movedMs(), NOT_MOVED));
        }
        return out.array();
    }

    private static List<Outstanding> decode(byte[] stored) {
        List<Outstanding> all = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(stored); in.remaining() >= OUTSTANDING_BYTES; ) {
            UUID id = new UUID(in.getLong(), in.getLong());
            Progress progress = new Progress(
                    in.getLong(), in.getLong(), new Nominal(in.getLong(), in.getLong(), in.getLong()), null);
            long movedMs = in.getLong();
            all.add(new Outstanding(id, movedMs == NOT_MOVED ? progress : progress.movedTo(movedMs)));
        }
        return all;
    }
}
