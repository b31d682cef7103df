package io.delaywheel.benchmarks.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Small helpers around processes and threads. */
public final class Processes {

    private static final long MILLIS_PER_TICK = 10;

    private Processes() {}

    /** The CPU time of a process with its children, on Linux also those that have ended. */
    public static Duration cpuTime(ProcessHandle root) {
        return Stream.concat(Stream.of(root), root.descendants())
                .map(Processes::ownCpuTime)
                .reduce(Duration.ZERO, Duration::plus);
    }

    private static Duration ownCpuTime(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc", Long.toString(process.pid()), "stat"));
            // utime, stime, cutime and cstime are the 12th to 15th fields after the command's name.
            long ticks = Arrays.stream(stat.substring(stat.lastIndexOf(')') + 2).split(" "))
                    .skip(11)
                    .limit(4)
                    .mapToLong(Long::parseLong)
                    .sum();
            return Duration.ofMillis(ticks * MILLIS_PER_TICK);
        } catch (IOException noProcFile) {
            return process.info().totalCpuDuration().orElse(Duration.ZERO);
        }
    }

    /** The exact CPU time of a JVM's live threads, without its compilers. It needs Linux. */
    public static long workNanos(long pid) {
        try {
            return threadNanos(pid, false);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the CPU time of threads without Linux's /proc.", e);
        }
    }

    /** The CPU time of a JVM's compilers, or zero off Linux. */
    public static long compilerNanos(long pid) {
        try {
            return threadNanos(pid, true);
        } catch (IOException noProcFile) {
            return 0;
        }
    }

    private static long threadNanos(long pid, boolean compilers) throws IOException {
        try (Stream<Path> threads = Files.list(Path.of("/proc", Long.toString(pid), "task"))) {
            return threads.mapToLong(thread -> threadNanos(thread, compilers)).sum();
        }
    }

    private static long threadNanos(Path thread, boolean compilers) {
        try {
            if (Files.readString(thread.resolve("comm")).contains("CompilerThre") != compilers) {
                return 0;
            }
            String times = Files.readString(thread.resolve("schedstat"));
            return Long.parseLong(times.substring(0, times.indexOf(' ')));
        } catch (IOException ended) {
            return 0;
        }
    }

    /** Sends a signal, such as {@code STOP}, to a process that is still alive. */
    public static void signal(ProcessHandle process, String signal) {
        if (process.isAlive()) {
            try {
                new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(process.pid()))
                        .start()
                        .onExit()
                        .join();
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot signal a process without a POSIX shell.", e);
            }
        }
    }

    static Process start(List<String> command, Path directory, Path log) throws IOException {
        return new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()))
                .start();
    }

    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void sleep(long millis) {
        sleepUntil(System.currentTimeMillis() + millis);
    }

    public static void sleepUntil(long epochMillis) {
        for (long now = System.currentTimeMillis(); now < epochMillis; now = System.currentTimeMillis()) {
            LockSupport.parkNanos((epochMillis - now) * 1_000_000);
        }
    }

    /** Runs a program and ends this JVM, with the status 0 only if the program answers true. */
    public static void exitAfter(Callable<Boolean> program) {
        boolean passed = false;
        try {
            passed = program.call();
        } catch (IllegalArgumentException badOption) {
            System.err.println(badOption.getMessage());
        } catch (Exception | Error e) {
            LoggerFactory.getLogger(Processes.class).error("The run broke off", e);
        }
        System.exit(passed ? 0 : 1);
    }

    /** This module's {@code target}, wherever the JVM was started. */
    public static Path buildDirectory() {
        URL classes = Processes.class.getProtectionDomain().getCodeSource().getLocation();
        return Path.of(URI.create(classes.toString())).resolve("..").normalize();
    }

    /** Writes this JVM's class path as an argument file, so that {@code java @FILE MAIN} runs without Maven. */
    public static void saveClassPath(Path file) throws IOException {
        Files.createDirectories(file.toAbsolutePath().getParent());
        String classPath = System.getProperty("java.class.path").replace("\\", "\\\\");
        Files.writeString(file, "-Xmx2g\n-XX:+UseG1GC\n-cp \"" + classPath + "\"\n");
    }
}
