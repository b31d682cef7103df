package io.delaywheel.benchmarks.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.OptionalDouble;

/** The ticks of all cores, and those that the host of a virtual machine gave to others. Both are zero off Linux. */
public record MachineTime(long total, long stolen) {

    private static final int STEAL_COLUMN = 8;

    public static MachineTime now() {
        try {
            String[] columns = Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +", -1);
            return new MachineTime(
                    Arrays.stream(columns, 1, STEAL_COLUMN + 1)
                            .mapToLong(Long::parseLong)
                            .sum(),
                    Long.parseLong(columns[STEAL_COLUMN]));
        } catch (IOException noProcFile) {
            return new MachineTime(0, 0);
        }
    }

    public OptionalDouble stolenPercentSince(MachineTime earlier) {
        return total == earlier.total
                ? OptionalDouble.empty()
                : OptionalDouble.of(100.0 * (stolen - earlier.stolen) / (total - earlier.total));
    }
}
