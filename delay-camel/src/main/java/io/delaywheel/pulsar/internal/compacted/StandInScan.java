package io.delaywheel.pulsar.internal.compacted;

import io.delaywheel.internal.Text;
import io.delaywheel.pulsar.CompactedCount;
import io.delaywheel.pulsar.CompactedReadException;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;

/** Reads a topic of a {@link StandInBroker}, which is never compacted. */
final class StandInScan<T> implements Scan {

    private final ReaderSetup<T> setup;
    private final KeyTable<T> table;
    private final StandInBroker.Feed<T> feed;
    private KeyTable.Pass pass;
    private boolean fromStart = true;

    StandInScan(ReaderSetup<T> setup, KeyTable<T> table, StandInBroker.Feed<T> feed) {
        this.setup = setup;
        this.table = table;
        this.feed = feed;
        this.pass = new KeyTable.Pass(setup.topic());
    }

    @Override
    public void check(BooleanSupplier closed) {
        read();
        while (table.lacksNextValue()) {
            table.wantNextValues();
            disconnect();
            read();
        }
        setup.counts().increment(CompactedCount.CHECKS);
    }

    private void read() {
        StandInBroker.Stretch<T> stretch = feed.read(fromStart);
        fromStart = true;
        if (stretch.fromStart()) {
            table.supersede(pass);
            pass = new KeyTable.Pass(setup.topic());
        }
        try {
            for (Message<T> message : stretch.messages()) {
                table.fold(pass, message.getKey(), MessagePosition.of(message.getMessageId()), message);
            }
        } catch (PulsarClientException e) {
            throw new ScanException(
                    CompactedReadException.Reason.REFUSED, "The schema asks for a broker: " + Text.reason(e), e);
        }
        fromStart = false;
        table.settle();
    }

    @Override
    public void disconnect() {
        fromStart = true;
    }

    @Override
    public void whenReadable(Runnable signal) {
        feed.whenReadable(signal);
    }

    @Override
    public void close() {
        feed.close();
    }
}
