package io.delaywheel.camel.internal.draft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.IfMissed;
import io.delaywheel.IfPending;
import io.delaywheel.Limits;
import io.delaywheel.Repeat;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.Text;
import io.delaywheel.internal.Times;
import io.delaywheel.internal.calendar.Rule;
import io.delaywheel.pulsar.internal.payload.MessageProperties;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAmount;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One field of a {@link MessageDraft}: how its value is read from what a user gives, and where it goes in the message.
 * A new attribute of a message is a constant here, which each way in then binds to its own word for it.
 */
public final class DraftField<T> {

    public static final DraftField<Due> DELAY = timing("delay", value -> Due.after(Times.duration(value)));

    /** The due time, or with {@link #EVERY} the first time. */
    public static final DraftField<Temporal> AT = timing("at", Times::time);

    public static final DraftField<Repeat> REPEAT = timing("repeat", DraftField::repeat);
    public static final DraftField<String> CRON = timing("cron", Rule::cronText);
    public static final DraftField<TemporalAmount> EVERY = timing("every", Timing::period);
    public static final DraftField<ZoneId> ZONE = timing("zone", Times::zone);

    /** A null stands for no end, since a subscription often has none. */
    public static final DraftField<Instant> UNTIL = optional("until", Times::instant, (message, until) -> {});

    public static final DraftField<Long> TIMES = optional("times", DraftField::count, (message, times) -> {});
    public static final DraftField<IfMissed> IF_MISSED =
            timing("ifMissed", value -> EnumNames.parse(IfMissed.class, value));
    public static final DraftField<Duration> SPREAD = duration("spread", Duration.ZERO, DelayedMessage.Builder::spread);

    /** A {@code byte[]} for a binary key, or anything else for its text. The encoded payload takes it. */
    public static final DraftField<Object> KEY = optional("key", value -> value, (message, key) -> {});

    public static final DraftField<byte[]> ORDERING_KEY = optional(
            "orderingKey",
            value -> value instanceof byte[] bytes
                    ? bytes
                    : String.valueOf(value).getBytes(UTF_8),
            DelayedMessage.Builder::orderingKey);
    public static final DraftField<Instant> EVENT_TIME =
            optional("eventTime", Times::instant, DelayedMessage.Builder::eventTime);
    public static final DraftField<Map<String, String>> PROPERTIES =
            optional("properties", MessageProperties::of, DelayedMessage.Builder::properties);
    public static final DraftField<String> NAME = label("name", DelayedMessage.Builder::name);
    public static final DraftField<String> TAG = label("tag", DelayedMessage.Builder::tag);
    public static final DraftField<IfPending> IF_PENDING = new DraftField<>(
            "ifPending",
            false,
            value -> EnumNames.parse(IfPending.class, value),
            value -> {},
            DelayedMessage.Builder::ifPending);
    public static final DraftField<Duration> LONGEST_WAIT =
            duration("longestWait", Duration.ZERO, DelayedMessage.Builder::longestWait);
    public static final DraftField<Duration> EXPIRES =
            duration("expires", Duration.ofMillis(1), DelayedMessage.Builder::expires);

    private final String name;
    private final boolean nullMeansNone;
    private final Function<@Nullable Object, T> reader;
    private final Consumer<T> rangeCheck;
    private final BiConsumer<DelayedMessage.Builder, T> writer;

    private DraftField(
            String name,
            boolean nullMeansNone,
            Function<@Nullable Object, T> reader,
            Consumer<T> rangeCheck,
            BiConsumer<DelayedMessage.Builder, T> writer) {
        this.name = name;
        this.nullMeansNone = nullMeansNone;
        this.reader = reader;
        this.rangeCheck = rangeCheck;
        this.writer = writer;
    }

    /** {@link Timing} reads it together with others, so there is nothing to write later. */
    private static <T> DraftField<T> timing(String name, Function<@Nullable Object, T> reader) {
        return new DraftField<>(name, false, reader, value -> {}, (message, value) -> {});
    }

    private static Repeat repeat(@Nullable Object value) {
        if (value instanceof Repeat repeat) {
            return repeat;
        }
        throw new IllegalArgumentException(
                Text.quote(value) + " is no Repeat. Make one with Repeat.cron or Repeat.every.");
    }

    private static Long count(Object value) {
        String text = value.toString().strip();
        if (!text.matches("0*[1-9]\\d{0,17}")) {
            throw new IllegalArgumentException(
                    "times is " + Text.quote(value) + ". Give a whole number from 1, or leave it out for no limit.");
        }
        return Long.valueOf(text);
    }

    private static <T> DraftField<T> optional(
            String name, Function<Object, T> reader, BiConsumer<DelayedMessage.Builder, T> writer) {
        return new DraftField<>(name, true, value -> reader.apply(requireNonNull(value)), value -> {}, writer);
    }

    private static DraftField<String> label(String name, BiConsumer<DelayedMessage.Builder, String> writer) {
        return new DraftField<>(
                name, false, value -> Checks.label(name, value == null ? null : value.toString()), label -> {}, writer);
    }

    private static DraftField<Duration> duration(
            String name, Duration least, BiConsumer<DelayedMessage.Builder, Duration> writer) {
        return new DraftField<>(name, false, Times::duration, duration -> checkRange(duration, least), writer);
    }

    private static void checkRange(Duration duration, Duration least) {
        if (duration.compareTo(least) < 0 || duration.compareTo(Limits.MAX_DELAY) > 0) {
            throw new IllegalArgumentException(
                    duration + " is out of range. Give from " + least.toMillis() + "ms to 100 years.");
        }
    }

    /** Whether it gives a due time or a rule, of which only some go together. */
    boolean isTiming() {
        return this == DELAY || this == AT || this == REPEAT || this == CRON || this == EVERY;
    }

    /** The word for it in the annotation, the builder and the URI. */
    public String name() {
        return name;
    }

    /** Whether a null stands for no value, as for a key. For any other field it is a mistake. */
    public boolean nullMeansNone() {
        return nullMeansNone;
    }

    /**
     * Converts what a user gave, such as the text {@code 30m}.
     *
     * @return null for no value
     * @throws IllegalArgumentException if it is no value of this field
     */
    public @Nullable T read(@Nullable Object given) {
        return given == null && nullMeansNone ? null : reader.apply(given);
    }

    /** As {@link #read}, and also refuses a value that only the finished message would find out of range. */
    public @Nullable T readInRange(@Nullable Object given) {
        T value = read(given);
        if (value != null) {
            rangeCheck.accept(value);
        }
        return value;
    }

    void write(DelayedMessage.Builder message, T value) {
        writer.accept(message, value);
    }
}
