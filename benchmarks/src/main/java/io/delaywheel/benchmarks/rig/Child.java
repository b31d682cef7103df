package io.delaywheel.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An application in a JVM of its own, on one {@link Version} of Delaywheel, that runs {@link Job}s. Its main method calls {@link
 * JobServer#serve}.
 *
 * @param <C> what it offers to jobs
 */
public final class Child<C> implements AutoCloseable {

    /** A JVM option that leaves actuator on the class path. Without it, an application has none of its features. */
    public static final String WITH_ACTUATOR = "-Dbench.actuator=true";

    private static final Pattern ACTUATOR_JAR =
            Pattern.compile("(spring-boot-actuator|micrometer-(?!observation|commons)).*");

    private final Process process;
    private final Path log;
    private final AtomicLong numbers = new AtomicLong(Envelope.READY);
    private final Map<Long, CompletableFuture<Object>> waiting = new ConcurrentHashMap<>();

    /** A frozen process reads nothing, and its full pipe must not block the caller. */
    private final ExecutorService writer = Executors.newSingleThreadExecutor();

    private volatile boolean ended;

    /** Returns once the application is ready. Its output is appended to {@code log}. */
    public Child(Version version, Class<?> main, List<String> jvmOptions, List<String> arguments, Path log)
            throws IOException {
        this.log = log.toAbsolutePath();
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // Pulsar's client falls back to slower checksums and name look-ups without these.
        command.addAll(List.of("--add-opens=java.base/sun.net=ALL-UNNAMED", "-Djava.net.preferIPv4Stack=true"));
        command.add("-Dpulsar.client.log=WARN");
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", classPath(version, jvmOptions.contains(WITH_ACTUATOR)), main.getName()));
        command.addAll(arguments);
        Files.createDirectories(this.log.getParent());
        CompletableFuture<Object> ready = new CompletableFuture<>();
        waiting.put(Envelope.READY, ready);
        process = new ProcessBuilder(command)
                .redirectError(Redirect.appendTo(log.toFile()))
                .start();
        Processes.daemon("answers-" + process.pid(), this::readAnswers);
        ready.join();
    }

    private static String classPath(Version version, boolean withActuator) {
        return version.classPath().stream()
                .map(Path::toString)
                .filter(entry -> withActuator
                        || !ACTUATOR_JAR.matcher(new File(entry).getName()).matches())
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** Runs a job and waits for its result. */
    public <R> R call(Job<? super C, R> job) {
        return submit(job).join();
    }

    /** Starts a job. The result fails if the job throws or the process ends first. */
    @SuppressWarnings("unchecked") // the answer is what this job returned
    public <R> CompletableFuture<R> submit(Job<? super C, R> job) {
        long number = numbers.incrementAndGet();
        CompletableFuture<Object> answer = new CompletableFuture<>();
        waiting.put(number, answer);
        try {
            writer.execute(() -> write(new Envelope(number, job), answer));
        } catch (RejectedExecutionException closed) {
            answer.completeExceptionally(failure("is closed"));
        }
        if (ended) {
            answer.completeExceptionally(failure("has ended"));
        }
        return (CompletableFuture<R>) answer;
    }

    private void write(Envelope job, CompletableFuture<Object> answer) {
        try {
            process.getOutputStream().write(job.toLine().getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            answer.completeExceptionally(failure("took no job: " + e));
        }
    }

    private void readAnswers() {
        String end = "has ended";
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(Envelope.MARK)) {
                    settle(Envelope.parse(line));
                }
            }
        } catch (IOException e) {
            end = "stopped answering: " + e;
        }
        ended = true;
        writer.shutdown();
        for (CompletableFuture<Object> answer : waiting.values()) {
            answer.completeExceptionally(failure(end));
        }
    }

    private void settle(Envelope envelope) {
        CompletableFuture<Object> answer = waiting.remove(envelope.number());
        if (answer == null) {
            return;
        }
        if (envelope.content() instanceof Envelope.Failure failure) {
            answer.completeExceptionally(failure("failed a job with " + failure.reason()));
        } else {
            answer.complete(envelope.content());
        }
    }

    private IllegalStateException failure(String what) {
        return new IllegalStateException("The application " + what + ". See " + log);
    }

    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Ends it as {@code kill -9} does. */
    public void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    /** Stops it in good order. */
    @Override
    public void close() {
        try {
            process.getOutputStream().close();
        } catch (IOException alreadyGone) {
            kill();
        }
        process.onExit().join();
    }
}
