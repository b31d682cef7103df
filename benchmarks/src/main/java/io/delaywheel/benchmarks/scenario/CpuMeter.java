package io.delaywheel.benchmarks.scenario;

import io.delaywheel.benchmarks.rig.Child;
import io.delaywheel.benchmarks.rig.Processes;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** The CPU time that each process of a run uses from now on. */
final class CpuMeter {

    private final Bench bench;
    private final Map<String, Supplier<Duration>> used = new LinkedHashMap<>();

    private final Supplier<Duration> compiled;

    CpuMeter(Bench bench, Child<?> app) {
        this.bench = bench;
        Duration before = compilerTime(bench, app);
        compiled = () -> compilerTime(bench, app).minus(before);
        watch("app", () -> Processes.cpuTime(app.handle()));
        if (bench.contender().hasDatabase()) {
            bench.databases()
                    .process()
                    .ifPresent(server -> watch("database", () -> Processes.cpuTime(server.handle())));
        }
        ProcessHandle.of(bench.broker().pid()).ifPresent(broker -> watch("broker", () -> Processes.cpuTime(broker)));
        watch(
                "consumer",
                () -> ProcessHandle.current().info().totalCpuDuration().orElseThrow());
    }

    /** What the compilers of application, broker and consumer have used since their start. */
    static Duration compilerTime(Bench bench, Child<?> app) {
        return Duration.ofNanos(LongStream.of(
                        app.handle().pid(),
                        bench.broker().pid(),
                        ProcessHandle.current().pid())
                .map(Processes::compilerNanos)
                .sum());
    }

    double totalMicros() {
        return used.values().stream()
                .mapToDouble(time -> time.get().toNanos() / 1e3)
                .sum();
    }

    private void watch(String name, Supplier<Duration> total) {
        Duration before = total.get();
        used.put(name, () -> total.get().minus(before));
    }

    /**
     * Records microseconds a message, as {@code PREFIXapp_cpu_us} and so on, their sum as {@code PREFIXcpu_us}, and the
     * compilers' part of that sum.
     */
    void record(String prefix, int messages) {
        double sum = 0;
        for (Map.Entry<String, Supplier<Duration>> process : used.entrySet()) {
            double micros = process.getValue().get().toNanos() / 1e3 / messages;
            bench.record(prefix + process.getKey() + "_cpu_us", micros);
            sum += micros;
        }
        bench.record(prefix + "cpu_us", sum);
        bench.record(prefix + "compiling_us", compiled.get().toNanos() / 1e3 / messages);
    }
}
