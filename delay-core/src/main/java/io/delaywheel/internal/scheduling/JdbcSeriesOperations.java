package io.delaywheel.internal.scheduling;

import io.delaywheel.Page;
import io.delaywheel.Receipt;
import io.delaywheel.SeriesOperations;
import io.delaywheel.SeriesOutcome;
import io.delaywheel.StoredMessage;
import io.delaywheel.internal.Checks;
import io.delaywheel.internal.jdbc.Session;
import io.delaywheel.internal.schema.Addition;
import io.delaywheel.internal.series.LockedSeries;
import io.delaywheel.internal.series.Series;
import io.delaywheel.internal.tables.Ids;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.SeriesTable;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.tables.StoredMessages;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.DeliveryListener;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Checks the input of an action on a series, and runs it in the caller's transaction. */
public final class JdbcSeriesOperations implements SeriesOperations {

    private final Store store;
    private final SeriesSends sends;

    /** @param nearlyDue hears of committed pointers that fall due before a poll would find them in time */
    public JdbcSeriesOperations(Store store, DeliveryListener listener, Consumer<Pointer> nearlyDue) {
        this.store = store;
        this.sends = new Sends(store, listener, nearlyDue).series();
    }

    @Override
    public SeriesOutcome pause(String name) {
        return steer(name, series -> series.setPaused(true));
    }

    @Override
    public SeriesOutcome resume(String name) {
        return steer(name, series -> series.setPaused(false));
    }

    @Override
    public SeriesOutcome skipNext(String name) {
        return steer(name, Series::skipNext);
    }

    private SeriesOutcome steer(String name, Predicate<Series> action) {
        return change(name, series -> action.test(series) ? SeriesOutcome.DONE : SeriesOutcome.UNCHANGED)
                .orElse(SeriesOutcome.NOT_FOUND);
    }

    @Override
    public Optional<Receipt> sendNow(String name) {
        return change(name, series -> Sends.receipt(series.sendNow(), Receipt.Outcome.CREATED));
    }

    private <T> Optional<T> change(String name, Function<Series, T> action) {
        Checks.label("name", name);
        return store.joining(session -> {
            long nowMs = store.clock().freshNowMs(session);
            return Lookups.lockByName(session, name)
                    .filter(MessageRow::isSeries)
                    .flatMap(row -> new LockedSeries(session, List.of(row.id())).open(row.id(), nowMs))
                    .map(series -> {
                        T answer = action.apply(series);
                        sends.write(session, series, false, nowMs);
                        return answer;
                    });
        });
    }

    @Override
    public Page list(@Nullable String cursor, int size) {
        Checks.pageSize(size);
        UUID after = Ids.ofCursor(cursor);
        return page(size, session -> SeriesTable.ids(session, after, size + 1));
    }

    @Override
    public List<StoredMessage> listBehind(int size) {
        Checks.pageSize(size);
        return page(
                        size,
                        session -> SeriesTable.behind(session, store.clock().freshNowMs(session), size).stream()
                                .map(Map.Entry::getKey)
                                .toList())
                .messages();
    }

    private Page page(int size, Function<Session, List<UUID>> ids) {
        return store.joining(session -> StoredMessages.page(
                session, store, store.compatibility().has(Addition.SERIES) ? ids.apply(session) : List.of(), size));
    }
}
