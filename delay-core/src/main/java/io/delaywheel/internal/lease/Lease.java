package io.delaywheel.internal.lease;

import io.delaywheel.internal.tables.Leases;
import java.util.List;
import java.util.function.BooleanSupplier;

/** This instance's hold on one shard, for one epoch. Work on the shard happens between {@link #enter} and {@link #exit}. */
public final class Lease {

    private final Leases.Shard row;
    private final BooleanSupplier renewedInTime;
    private volatile boolean lost;
    private volatile boolean draining;
    private int users;

    public Lease(Leases.Shard row, BooleanSupplier renewedInTime) {
        this.row = row;
        this.renewedInTime = renewedInTime;
    }

    /** Whether every lease of one instance {@link #isValid}. They are renewed together, so the clock is read once. */
    public static boolean allValid(List<Lease> leases) {
        for (Lease lease : leases) {
            if (lease.lost) {
                return false;
            }
        }
        return leases.isEmpty() || leases.get(0).isValid();
    }

    /** The shard's number. */
    public int shard() {
        return row.shard();
    }

    /** The epoch under which it is held. */
    public long epoch() {
        return row.epoch();
    }

    /** Whether no other instance can have taken the shard yet. */
    public boolean isValid() {
        return !lost && renewedInTime.getAsBoolean();
    }

    /** Whether the shard is known to have been taken or given away. */
    public boolean isLost() {
        return lost;
    }

    /** Whether new work may start. */
    public boolean isOpen() {
        return !draining && isValid();
    }

    /** Starts work if the lease is open. The shard is not given away before the matching {@link #exit}. */
    public synchronized boolean enter() {
        if (!isOpen()) {
            return false;
        }
        users++;
        return true;
    }

    /** Ends work that {@link #enter} allowed. */
    public synchronized void exit() {
        users--;
    }

    synchronized void drain(boolean draining) {
        this.draining = draining;
    }

    synchronized boolean isIdle() {
        return users == 0;
    }

    void lose() {
        lost = true;
    }

    Leases.Shard row() {
        return row;
    }
}
