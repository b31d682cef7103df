package io.delaywheel.camel.internal.draft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.delaywheel.DelayedMessage;
import io.delaywheel.Due;
import io.delaywheel.IfPending;
import io.delaywheel.Limits;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.Times;
import io.delaywheel.pulsar.internal.payload.MessageProperties;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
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

    public static final DraftField<Due> DELAY = dueTime("delay", value -> Due.after(Times.duration(value)));
    public static final DraftField<Due> AT = dueTime("at", value -> Due.at(Times.instant(value)));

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

    /** The fields that say when a message is due. A message has exactly one of them. */
    static final List<DraftField<Due>> DUE_TIMES = List.of(DELAY, AT);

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

    /** A message is started with its due time, so there is nothing to write later. */
    private static DraftField<Due> dueTime(String name, Function<@Nullable Object, Due> reader) {
        return new DraftField<>(name, false, reader, due -> {}, (message, due) -> {});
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
