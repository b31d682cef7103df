package io.delaywheel.internal.ledger;

import io.delaywheel.internal.jdbc.Row;
import io.delaywheel.internal.tables.Pointers;
import io.delaywheel.internal.wheel.Pointer;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A message as the ledger finds it again: its pointer and, for this package alone, where its rows were last seen. */
public final class Entry {

    static final Comparator<Entry> ORDER = Comparator.comparing(Entry::pointer, Pointer.ORDER);

    private final Pointer pointer;
    private final boolean parked;
    private final @Nullable String pointerAddress;
    private final @Nullable String rowAddress;

    private Entry(Pointer pointer, boolean parked, @Nullable String pointerAddress, @Nullable String rowAddress) {
        this.pointer = pointer;
        this.parked = parked;
        this.pointerAddress = pointerAddress;
        this.rowAddress = rowAddress;
    }

    /** A message on the wheel. */
    public static Entry of(Pointer pointer) {
        return new Entry(pointer, false, null, null);
    }

    /** A parked message, with the pointer that it had. */
    public static Entry parked(Pointer pointer) {
        return new Entry(pointer, true, null, null);
    }

    /** Reads {@link Pointers#COLUMNS} followed by {@link RowAccess#addressColumn()}. */
    static Entry read(Row row) throws SQLException {
        return new Entry(Pointers.read(row), false, row.nextTextOrNull(), null);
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

    boolean isParked() {
        return parked;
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
        return address == null ? this : new Entry(pointer, parked, pointerAddress, address);
    }
}
