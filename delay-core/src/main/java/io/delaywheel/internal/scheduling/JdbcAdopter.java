package io.delaywheel.internal.scheduling;

import io.delaywheel.internal.tables.AdoptedIds;
import io.delaywheel.internal.tables.MessageRow;
import io.delaywheel.internal.tables.Store;
import io.delaywheel.internal.wheel.Pointer;
import io.delaywheel.spi.Adopter;
import io.delaywheel.spi.Adoption;
import io.delaywheel.spi.DeliveryListener;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.dao.DuplicateKeyException;

/** Intake runs beside the engine and churns its table as fast, so its transactions get the engine's guards. */
public final class JdbcAdopter implements Adopter {

    private final Store store;
    private final Sends sends;

    public JdbcAdopter(Store store, DeliveryListener listener, Consumer<Pointer> nearlyDue) {
        this.store = store;
        this.sends = new Sends(store, listener, nearlyDue);
    }

    @Override
    public int adopt(String source, List<Adoption> messages) {
        store.compatibility().checkUsable();
        for (Adoption adoption : messages) {
            if (adoption.message().repeat() != null) {
                throw new IllegalArgumentException("A series cannot be adopted. Schedule it instead.");
            }
            sends.check(adoption.message());
        }
        try {
            return storeNew(source, messages);
        } catch (DuplicateKeyException raced) {
            // The other transaction has committed by now, so its ids are seen and left out.
            return storeNew(source, messages);
        }
    }

    private int storeNew(String source, List<Adoption> messages) {
        return store.database().guarded(session -> {
            long nowMs = store.clock().freshNowMs(session);
            List<Adoption> fresh = AdoptedIds.remember(session, source, messages);
            List<MessageRow> rows = fresh.stream()
                    .map(adoption -> sends.row(session, adoption.message(), adoption.id(), nowMs, nowMs))
                    .toList();
            sends.sendAll(session, fresh.stream().map(Adoption::message).toList(), rows, nowMs);
            return rows.size();
        });
    }

    @Override
    public int forget(String source, Adoption.Position upTo) {
        store.compatibility().checkUsable();
        return store.database().guarded(session -> AdoptedIds.forget(session, source, upTo));
    }
}
