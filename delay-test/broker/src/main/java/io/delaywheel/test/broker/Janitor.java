package io.delaywheel.test.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A tiny process that outlives a killed test JVM to remove the broker's directory, even if the broker was down or
 * frozen at that moment. It reads the id of each broker process from standard input and acts when that pipe closes.
 * Its class file is copied alone, so it uses no other class of ours.
 */
final class Janitor {

    private Janitor() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        BufferedReader parent = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Optional<ProcessHandle> broker = Optional.empty();
        for (String pid = parent.readLine(); pid != null; pid = parent.readLine()) {
            broker = ProcessHandle.of(Long.parseLong(pid));
        }
        broker.ifPresent(ProcessHandle::destroyForcibly);
        for (int i = 0; i < 100 && broker.filter(ProcessHandle::isAlive).isPresent(); i++) {
            Thread.sleep(20);
        }
        remove(Path.of(args[0]));
    }

    static void remove(Path directory) throws IOException {
        if (!Files.exists(directory)) {
            return;
        }
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        }
    }
}
