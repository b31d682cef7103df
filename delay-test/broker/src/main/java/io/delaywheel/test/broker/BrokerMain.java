package io.delaywheel.test.broker;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.pulsar.PulsarStandaloneStarter;

/** The main class of the broker's JVM. Its class file is copied there alone, so it uses no other class of ours. */
final class BrokerMain {

    /** Appears in the working directory once the broker serves {@code public/default}. */
    static final String READY_FILE = "ready";

    private BrokerMain() {}

    public static void main(String[] args) throws Exception {
        Thread watchdog = new Thread(BrokerMain::haltWithParent, "parent-watchdog");
        watchdog.setDaemon(true);
        watchdog.start();
        PulsarStandaloneStarter.main(args);
        Files.createFile(Path.of(READY_FILE));
    }

    /** The operating system closes our standard input when the parent ends, however it ends. */
    private static void haltWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("Lost the pipe to the parent process: " + e);
        }
        Runtime.getRuntime().halt(1);
    }
}
