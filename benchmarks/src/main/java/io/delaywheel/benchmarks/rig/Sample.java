package io.delaywheel.benchmarks.rig;

import java.util.Collection;
import java.util.stream.DoubleStream;

/** Measured values, of which there must be at least one. */
public final class Sample {

    private final double[] sorted;

    public Sample(DoubleStream values) {
        sorted = values.sorted().toArray();
        if (sorted.length == 0) {
            throw new IllegalStateException("Nothing was measured. Raise -Dbench.scale.");
        }
    }

    public static Sample of(Collection<? extends Number> values) {
        return new Sample(values.stream().mapToDouble(Number::doubleValue));
    }

    /** The smallest value that at least this share of the values do not exceed. */
    public double percentile(double share) {
        return sorted[Math.max(0, (int) Math.ceil(share * sorted.length) - 1)];
    }

    /** These values and another sample's. */
    public Sample plus(Sample other) {
        return new Sample(DoubleStream.concat(DoubleStream.of(sorted), DoubleStream.of(other.sorted)));
    }

    /** The same values without their signs. */
    public Sample absolute() {
        return new Sample(DoubleStream.of(sorted).map(Math::abs));
    }

    public double median() {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    public double min() {
        return sorted[0];
    }

    public double max() {
        return sorted[sorted.length - 1];
    }
}
