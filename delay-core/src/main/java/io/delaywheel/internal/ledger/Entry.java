package io.delaywheel.internal.ledger;

import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Delivery;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A message as the ledger finds it again: its pointer and, for this package alone, where its rows were last seen. */
public final class Entry {

    static final Comparator<Entry> ORDER = Comparator.comparing(Entry::pointer, Pointer.ORDER);

    /** What belongs to the message beside its row. */
    enum Kind {
        ON_THE_WHEEL,
        PARKED,
        SERIES,
        /** It is on the wheel, and leaves no trace in history. */
        UNRECORDED
    }

    /** What a claim and the broker have shown of a message that ends at the hands of its shard's owner. */
    record Outcome(Delivery message, long atMs, @Nullable Object brokerId) {}

    private final Pointer pointer;
    private final Kind kind;
    private final @Nullable String pointerAddress;
    private final @Nullable String rowAddress;
    private final @Nullable Outcome outcome;

    private Entry(
            Pointer pointer,
            Kind kind,
            @Nullable String pointerAddress,
            @Nullable String rowAddress,
            @Nullable Outcome outcome) {
        this.outcome = outcome;
        this.pointer = pointer;
        this.kind = kind;
        this.pointerAddress = pointerAddress;
        this.rowAddress = rowAddress;
    }

    /** A message on the wheel. */
    public static Entry of(Pointer pointer) {
        return new Entry(pointer, Kind.ON_THE_WHEEL, null, null, null);
    }

    /** A parked message, with the pointer that it had. */
    public static Entry parked(Pointer pointer) {
        return new Entry(pointer, Kind.PARKED, null, null, null);
    }

    /** The message of a series, which never had a pointer. */
    public static Entry series(Pointer pointer) {
        return new Entry(pointer, Kind.SERIES, null, null, null);
    }

    /** An occurrence that was stored ahead of its time, and whose series takes it back or ends. History tells of the series alone. */
    public static Entry takenBack(Pointer pointer) {
        return new Entry(pointer, Kind.UNRECORDED, null, null, null);
    }

    /** Reads {@link Pointers#COLUMNS} followed by {@link RowAccess#addressColumn()}. */
    static Entry read(Row row) throws SQLException {
        return new Entry(Pointers.read(row), Kind.ON_THE_WHEEL, row.nextTextOrNull(), null, null);
    }

    static List<UUID> ids(List<Entry> entries) {
        return entries.stream().map(Entry::id).toList();
    }

    static List<Pointer> pointers(List<Entry> entries) {
        return entries.stream().map(Entry::pointer).toList();
    }

    Pointer pointer() {
        return pointer;
    }

    UUID id() {
        return pointer.id();
    }

    static List<Entry> only(Kind kind, List<Entry> entries) {
        return entries.stream().filter(entry -> entry.kind == kind).toList();
    }

    @Nullable
    String pointerAddress() {
        return pointerAddress;
    }

    /** It is exact while the row is locked. Otherwise it may be empty by now, or hold another row. */
    @Nullable
    String rowAddress() {
        return rowAddress;
    }

    Entry withRowAt(@Nullable String address) {
        return address == null ? this : new Entry(pointer, kind, pointerAddress, address, outcome);
    }

    @Nullable
    Outcome outcome() {
        return outcome;
    }

    Entry with(Outcome known) {
        return new Entry(pointer, kind, pointerAddress, rowAddress, known);
    }

    boolean isRecorded() {
        return kind != Kind.UNRECORDED;
    }
}
